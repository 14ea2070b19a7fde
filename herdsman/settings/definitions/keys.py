"""The keys of a definition's front matter, and the plain values that they take."""

import difflib
import re
from typing import TypeAlias

from herdsman.model.text import truncate

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
Keys = dict[str, Value]

TEXT_KEYS = ("name", "description", "harness", "model", "thinking")
EXCLUDING_KEYS = ("excludeTools", "disallowedTools")
PERMISSION_KEYS = ("permission", "permissions")
DISABLING_KEYS = ("disable", "disabled")
NARROWING_KEYS = ("tools", *EXCLUDING_KEYS, *PERMISSION_KEYS, "enabled", *DISABLING_KEYS)
NULL = ("", "~", "null")

_KNOWN = (*TEXT_KEYS, *NARROWING_KEYS, "agents")
_BY_LETTERS = {key.lower(): key for key in _KNOWN}
_IGNORED_LOOK_ALIKES = ("mode", "permissionMode")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class UnreadableError(Exception):
    """What is wrong with one file, in words for its author."""


def respelt(key: str) -> str:
    """`disallowed_tools` and `Disallowed-Tools` are `disallowedTools`."""
    return _BY_LETTERS.get(re.sub("[_-]", "", key.lower()), key)


def mistaken_for(key: str) -> str | None:
    """The key that an unknown one was probably meant to be."""
    if key in _KNOWN or key in _IGNORED_LOOK_ALIKES:
        return None
    letters = key.lower()
    if re.search("deny|denied|disallow|exclu|forbid|block", letters):
        return "excludeTools"
    if re.search("tool|read.?only", letters):
        return "tools"
    nearest = difflib.get_close_matches(letters, _BY_LETTERS, n=1, cutoff=0.75)
    return _BY_LETTERS[nearest[0]] if nearest else None


def switch(key: str, value: Value) -> bool:
    if not isinstance(value, str) or value.lower() not in _SWITCHES:
        raise UnreadableError(f"`{key}` is {quoted(value)}. Write true or false.")
    return _SWITCHES[value.lower()]


def comma_text(key: str, value: Value) -> str:
    """A list of names, however it was written, as one text with commas."""
    items = value if isinstance(value, list) else [value]
    names = [item for item in items if isinstance(item, str)]
    if len(names) < len(items):
        raise UnreadableError(f"`{key}` is {quoted(value)}. Write a list of names, such as [one, two].")
    return ", ".join(name for name in names if name not in NULL)


def quoted(value: Value) -> str:
    return truncate(repr(value), 80)
