"""TOML."""

import re
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from herdsman.cli.connect.syntax import Keys, nested

_COMMENT = re.compile(r"^[ \t]*#.*\n*", re.MULTILINE)  # with the empty lines after it


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def put(text: str, keys: Keys, value: Any) -> str:
    # At the end if TOML allows. Beside its siblings, a table would come between the next one and its comment.
    with suppress(tomllib.TOMLDecodeError):
        parse(longer := f"{text}\n{show(keys, value)}\n" if text else f"{show(keys, value)}\n")
        return longer
    holder: Any = (document := tomlkit.parse(text))
    while len(keys) > 1 and keys[0] in holder:
        holder, keys = holder[keys[0]], keys[1:]
    holder[keys[0]] = nested(keys[1:], value)
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    document: Any = tomlkit.parse(text)
    del reduce(getitem, keys[:-1], document)[keys[-1]]
    shorter = _with_comments_of(text, document.as_string())
    return shorter.removesuffix("\n") if text.startswith(f"{shorter}[") else shorter  # the line that `put` began with


def show(keys: Keys, value: Any) -> str:
    return tomlkit.dumps(nested(keys, value)).strip()


def _with_comments_of(old: str, new: str) -> str:
    """tomlkit takes the comments below a table for a part of it, though they are mostly about the next one."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    kept: list[str] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_opcodes():
        kept += new_lines[new_start:new_end] or _COMMENT.findall("".join(old_lines[start:end]))
    return "".join(kept)
