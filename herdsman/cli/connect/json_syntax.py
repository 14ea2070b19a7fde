"""Edits JSON in place, allowing the comments and trailing commas that some programs accept.

The `json` module would drop comments and layout. Members are therefore located in a copy whose comments and trailing
commas are blanked out, and the original text is spliced at the same offsets. See `Syntax` for the public functions.
"""

import json
import re
from typing import Any, NamedTuple

from herdsman.cli.connect.syntax import Keys, nested

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_SEPARATORS = re.compile(r"[\s,:]*")
_read_value = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """The offsets of an object's member or a list's item: where it starts, where its value starts, and its end."""

    start: int
    value: int
    end: int


def parse(text: str) -> dict[str, Any]:
    if not isinstance(settings := json.loads(_strict_json(_with_root(text))), dict):
        raise ValueError("it is JSON, but no object")
    return settings


def put(text: str, keys: Keys, value: Any) -> str:
    found, missing = _descend(text := _with_root(text), keys)
    if missing:
        return _append(text, found, missing[0], nested(missing[1:], value))
    return text[: found.value] + _dumps(value, _indent_unit(text), _indent_at(text, found.start)) + text[found.end :]


def remove(text: str, keys: Keys) -> str:
    parent, _ = _descend(text, keys[:-1])
    members = _members(_strict_json(text), parent)
    removed = members.pop(keys[-1])
    before, after = text[: removed.start], text[removed.end :]
    if _starts_with_comma(after):
        after = _without_comma(after)
    elif members:
        previous = max(members.values()).end
        before = before[:previous] + _without_comma(before[previous:])
    if after.lstrip().startswith(("]", "}")) and before.rstrip() == text[: parent.value + 1]:
        return remove(text, keys[:-1]) if keys[:-1] else before.rstrip() + after.lstrip()
    shares_its_line = not before.rstrip(" \t").endswith("\n")
    if shares_its_line or after.lstrip(" \t").startswith(("\r", "\n")):  # otherwise `after` could join a comment
        before = before.rstrip()
    return before + after


def show(keys: Keys, value: Any) -> str:
    return _dumps(value, "  ", "")


def _append(text: str, parent: _Member, key: str | int, value: Any) -> str:
    """Add a last member to `parent`, following the indentation and the trailing comma of the member before it."""
    last = max(_members(_strict_json(text), parent).values(), default=None)
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    head = text[: parent.end - 1].rstrip()  # includes any comment after the last member
    tail = text[len(head) :]
    if last and "\n" not in text[parent.value : parent.end]:
        member = f" {name}{json.dumps(value, ensure_ascii=False)}"
    else:
        outer = _indent_at(text, parent.start)
        inner = _indent_at(text, last.start) if last else outer + _indent_unit(text)
        member = f"\n{inner}{name}{_dumps(value, _indent_unit(text), inner)}"
        if not last and "\n" not in text[len(head) : parent.end]:
            tail = f"\n{outer}{tail.lstrip()}"
    if not last:
        return head + member + tail
    if _starts_with_comma(text[last.end :]):
        return f"{head}{member},{tail}"
    return f"{head[: last.end]},{head[last.end :]}{member}{tail}"


def _descend(text: str, keys: Keys) -> tuple[_Member, Keys]:
    """Follow `keys` as far as they exist. Return the last member reached, and the keys that remain."""
    strict = _strict_json(text)
    found = _Member(start := strict.index("{"), start, len(strict.rstrip()))
    while keys and (member := _members(strict, found).get(keys[0])):
        found, keys = member, keys[1:]
    return found, keys


def _members(strict: str, parent: _Member) -> dict[str | int, _Member]:
    members: dict[str | int, _Member] = {}
    end = parent.value + 1
    while (start := _next_token(strict, end)) < parent.end - 1:
        key, after_key = _read_value(strict, start) if strict[parent.value] == "{" else (len(members), start)
        _, end = _read_value(strict, value := _next_token(strict, after_key))
        members[key] = _Member(start, value, end)
    return members


def _next_token(strict: str, position: int) -> int:
    gap = _SEPARATORS.match(strict, position)
    return gap.end() if gap else position


def _strict_json(text: str) -> str:
    """Replace comments and trailing commas with spaces, which gives standard JSON with the same offsets."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(unwanted: re.Pattern[str], text: str) -> str:
    """Replace each match with spaces, unless it is a string, which the pattern captures as group 1."""
    return unwanted.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)


def _with_root(text: str) -> str:
    """Add an empty object to a file that is empty or holds only comments."""
    return text if _strict_json(text).strip() else f"{text}\n{{}}\n".lstrip()


def _starts_with_comma(text: str) -> bool:
    return _blanked(_COMMENT, text).lstrip().startswith(",")


def _without_comma(text: str) -> str:
    comma = _blanked(_COMMENT, text).index(",")
    return text[:comma] + text[comma + 1 :]


def _indent_unit(text: str) -> str:
    return first[0] if (first := _INDENT.search(text)) else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip())


def _dumps(value: Any, unit: str, indent: str) -> str:
    return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", f"\n{indent}")
