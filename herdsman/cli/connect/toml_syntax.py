"""Edits TOML in place, keeping its comments and layout. See `Syntax` for the public functions."""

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
    # Append if that is valid TOML. Placed beside its siblings, a table would part the next table from its comment.
    with suppress(tomllib.TOMLDecodeError):
        parse(longer := f"{text}\n{show(keys, value)}\n" if text else f"{show(keys, value)}\n")
        return longer
    parent: Any = (document := tomlkit.parse(text))
    while len(keys) > 1 and keys[0] in parent:
        parent, keys = parent[keys[0]], keys[1:]
    parent[keys[0]] = nested(keys[1:], value)
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    document: Any = tomlkit.parse(text)
    del reduce(getitem, keys[:-1], document)[keys[-1]]
    shorter = _restore_comments(text, document.as_string())
    return shorter.removesuffix("\n") if text.startswith(f"{shorter}[") else shorter  # the blank line that `put` added


def show(keys: Keys, value: Any) -> str:
    return tomlkit.dumps(nested(keys, value)).strip()


def _restore_comments(old: str, new: str) -> str:
    """Put back the comment lines that were removed along with a table.

    tomlkit treats the comments below a table as part of it, though they usually describe the next one.
    """
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    kept: list[str] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_opcodes():
        kept += new_lines[new_start:new_end] or _COMMENT.findall("".join(old_lines[start:end]))
    return "".join(kept)
