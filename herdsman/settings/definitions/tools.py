"""Reads which tools a file allows and withholds, in each program's notation. What is unclear is an error."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from herdsman.settings.definitions.keys import NULL, UnreadableError, Value, comma_text, quoted, switch

Names = tuple[str, ...]

ALL = "*"
_WORDS_FOR_A_LIST = {"all": ALL, "all tools": ALL, "true": ALL, "none": "", "false": ""}
_NEGATIONS = {"but", "except", "excluding", "no", "not", "without"}
_TOOL = re.compile(r"\*|\w[\w*.:/@-]*(?<![:.])(\(.*\))?", re.DOTALL)

_ON_IN_OPENCODE = ("read", "grep", "glob")
_GATED_TOOLS = {"edit": ("edit", "write"), "doom_loop": (), "external_directory": ()}


class Limits(NamedTuple):
    allowed: Names | None = None  # None says nothing, which differs from allowing ALL when it lies over another file
    withheld: Names = ()


class _Rule(NamedTuple):
    permission: Value
    pattern: Value
    effect: Value


def limits_of_tools(value: Value) -> Limits:
    if value in NULL:
        raise UnreadableError('`tools` is empty. Name some, or write "*" for all or [] for none.')
    if not isinstance(value, dict):
        return Limits(tool_names("tools", value))
    switches = {name: switch(f"tools.{name}", each) for name, each in value.items()}
    on = tuple(name for name in switches if switches[name])
    off = tuple(name for name in switches if not switches[name] and name != ALL)
    if ALL in switches:
        return Limits(on, off)
    named = {name.lower() for name in switches}
    return Limits((*on, *(name for name in _ON_IN_OPENCODE if name not in named)) if on else None, off)


def limits_of_permission(key: str, value: Value) -> Limits:
    """OpenCode's rules. An exception to a `deny` cannot be said as a list of tools, so it is dropped."""
    allowed, withheld = list[str](), list[str]()
    for permission, pattern, effect in _rules(key, value):
        if not (isinstance(permission, str) and isinstance(pattern, str) and effect in ("allow", "ask", "deny")):
            raise UnreadableError(f"`{key}` has {quoted(effect)} for {quoted(permission)}. Write allow, ask or deny.")
        tools = _GATED_TOOLS.get(permission, (permission,))
        if pattern in (ALL, "**", "**/*"):
            (withheld if effect == "deny" else allowed).extend(tools)
        elif effect == "deny":
            withheld.extend(f"{tool}({pattern})" for tool in tools)
    only = tuple(tool for tool in allowed if tool != ALL) if ALL in withheld else None
    return Limits(only, tuple(tool for tool in withheld if tool != ALL))


def narrowest(first: Limits, second: Limits) -> Limits:
    withheld = (*first.withheld, *second.withheld)
    if second.allowed is None:
        return Limits(first.allowed, withheld)
    if first.allowed is None or ALL in first.allowed:
        return Limits(second.allowed, withheld)
    also_allowed = {name.lower() for name in second.allowed}
    return Limits(tuple(name for name in first.allowed if name.lower() in also_allowed), withheld)


def tool_names(key: str, value: Value) -> Names:
    # A list is joined first, since YAML splits [Bash(git add, git diff)] at its comma.
    text = comma_text(key, value)
    names = tuple(word.strip("\"'") for word in _words(_WORDS_FOR_A_LIST.get(text.lower(), text)))
    for name in names:
        if not _TOOL.fullmatch(name) or name.count("(") != name.count(")") or name.lower() in _NEGATIONS:
            raise UnreadableError(f"`{key}` has {quoted(name)}, which is no tool's name. Write names, with commas.")
    return names


def _words(text: str) -> list[str]:
    """Split at the commas and spaces that are outside parentheses."""
    words, start, depth = [], 0, 0
    for index, char in enumerate(text):
        depth += (char == "(") - (char == ")")
        if depth <= 0 and (char == "," or char.isspace()):
            words.append(text[start:index])
            start = index + 1
    return [word for word in (*words, text[start:]) if word]


def _rules(key: str, value: Value) -> Iterator[_Rule]:
    if isinstance(value, dict):
        for permission, effects in value.items():
            by_pattern = effects if isinstance(effects, dict) else {ALL: effects}
            yield from (_Rule(permission, pattern, effect) for pattern, effect in by_pattern.items())
    elif isinstance(value, list):  # OpenCode 2
        for rule in value:
            if not isinstance(rule, dict) or "action" not in rule:
                raise UnreadableError(f"`{key}` has the rule {quoted(rule)}. Give it an `action` and an `effect`.")
            yield _Rule(rule["action"], rule.get("resource", ALL), rule.get("effect", ""))
    elif value in NULL:
        raise UnreadableError(f"`{key}` is empty. Indent its rules below it, or remove it.")
    else:
        yield _Rule(ALL, ALL, value)
