"""Splits a file into keys and a body. Many front matters are not valid YAML, and are read as their authors meant."""

import re
import textwrap
from collections.abc import Hashable
from typing import Any

import yaml

from herdsman.model.limits import KIB
from herdsman.model.text import well_formed
from herdsman.settings.definitions.keys import (
    NARROWING_KEYS,
    Keys,
    UnreadableError,
    Value,
    mistaken_for,
    quoted,
    respelt,
)

MISSING = "It has no front matter. A definition starts with its keys, between two `---` lines."

_LONGEST = 32 * KIB  # YAML is slow to parse
_DEEPEST = 16

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---+[ \t]*$", re.MULTILINE)
_EXAMPLE = r"(?s:<example>(?:(?!<example>).)*?</example>)"
_EXAMPLE_OR_KEY = re.compile(rf"""{_EXAMPLE}|^["']?(?P<key>[A-Za-z_][\w-]*)["']?[ \t]*:(?!//)""", re.MULTILINE)
_NARROWING = "|".join(NARROWING_KEYS)
_STRAY_KEY = re.compile(rf"\n(?:[ \t-]*(?:{_NARROWING}|<<)[ \t]*[:=]|\w*[tT]ools +[A-Z\[]).*")


class _TextLoader(yaml.BaseLoader):
    """Every scalar stays text, so `no` and `4.10` survive."""

    def fetch_more_tokens(self) -> None:
        if self.flow_level > _DEEPEST:
            raise yaml.YAMLError("each open bracket slows the scanner further")
        super().fetch_more_tokens()

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("a few aliases can stand for gigabytes")
        return super().compose_node(parent, index)

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        return well_formed(super().construct_scalar(node))

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if any(mapping[self.construct_object(key)] != self.construct_object(value) for key, value in node.value):
            raise yaml.YAMLError("a repeated key would silently undo the first")
        return mapping


def has_front_matter(text: str) -> bool:
    return bool(_OPENING.match(text))


def split(text: str) -> tuple[Keys, str]:
    if not (opening := _OPENING.match(text)):
        raise UnreadableError(MISSING)
    if not (closing := _CLOSING.search(text, opening.end())):
        raise UnreadableError("Its front matter never ends. Put a `---` line after the last key.")
    if closing.start() > _LONGEST:
        raise UnreadableError(f"Its front matter is over {_LONGEST // KIB} KiB. Move the long text to the body.")
    header = text[opening.end() : closing.start()].replace("\xa0", " ")  # as pasted from a web page
    return _keys(textwrap.dedent(header)), text[closing.end() :].strip()


def name_in(text: str) -> str | None:
    """The name that a file gives itself, even if it is broken."""
    line = re.search(r"^name[ \t]*:(.*)", text[:_LONGEST], re.MULTILINE)
    name = _yaml(line[1]) if line else None
    return name if isinstance(name, str) else None


def _keys(header: str) -> Keys:
    (_, preamble), *entries = _entries(header)
    keys = _yaml(header)
    if not isinstance(keys, dict):
        if re.search(r"^[ \t]*[^#\s]", preamble, re.MULTILINE):
            raise UnreadableError(f"Its front matter starts with {quoted(preamble.strip())}. Write `key: value` lines.")
        keys = _one_by_one([(key, text) for key, text in entries if key != "description"])
    return keys | {key: _description(text) for key, text in entries if key == "description"}


def _one_by_one(entries: list[tuple[str, str]]) -> Keys:
    keys = Keys()
    for key, text in entries:
        value = _value(text)
        if keys.get(key, value) != value and respelt(key) in NARROWING_KEYS:
            raise UnreadableError(f"`{key}` is given twice. Keep one.")
        keys[key] = value
    return keys


def _entries(header: str) -> list[tuple[str, str]]:
    """Each key with all the text up to the next. The first entry is what stands before any key."""
    entries, key, start = [], "", 0
    for match in _EXAMPLE_OR_KEY.finditer(header):
        if match["key"] and not (key == "description" and _is_prose(match["key"])):
            entries.append((key, header[start : match.start()]))
            key, start = match["key"], match.end()
    return [*entries, (key, header[start:])]


def _is_prose(label: str) -> bool:
    return label in ("user", "assistant") or (label[0].isupper() and not mistaken_for(label))


def _value(text: str) -> Value:
    with_stars_quoted = re.sub(r"(?m)(^[ \t]*(?:- +)?|[\[{,] *)(\*[^\s:,\]}]*)", r'\1"\2"', text.expandtabs(2))
    for attempt in (text, with_stars_quoted):
        if isinstance(entry := _yaml(f"key: {attempt}"), dict) and len(entry) == 1:
            return entry["key"]
    _refuse_stray_keys(text)
    return re.sub(r"(?m)(^|[ \t])#.*", "", text).strip()


def _description(text: str) -> str:
    """Unless it is quoted, this is prose: `#` starts no comment in it, and `[` no list."""
    if text.lstrip().startswith(('"', "'", "|", ">")):
        entry = _yaml(f"key: {text}")
        if isinstance(entry, dict) and len(entry) == 1 and isinstance(entry["key"], str):
            return entry["key"]
    _refuse_stray_keys(text)
    prose = re.sub(r"\A *[|>][+-]? *\n|\n#.*", "", text).strip()
    if enclosed := re.fullmatch(r"""(["'])(.*)\1""", prose, re.DOTALL):
        prose = enclosed[2]
    prose = re.sub(r"\n[ \t]+", " ", prose)
    return prose.replace("\\n", "\n") if "<example>" in prose else prose  # as Claude Code writes its examples


def _refuse_stray_keys(text: str) -> None:
    """Taken for mere text, a mistyped `tools` line would leave the Agent every tool."""
    if stray := _STRAY_KEY.search(re.sub(_EXAMPLE, "", text)):
        raise UnreadableError(f"Cannot read the line {quoted(stray[0][1:])}. Write it as `key: value`, not indented.")


def _yaml(text: str) -> "Value | None":
    try:
        value: Value | None = yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # the last two are from a bad \U escape
        return None
    return value
