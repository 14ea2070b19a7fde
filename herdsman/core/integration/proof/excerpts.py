"""Picks from the diff of a branch's tests the part that a person must look at."""

import re
from collections.abc import Collection

from herdsman.model.errors import join_names
from herdsman.model.text import truncate

_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_HUNK = re.compile(r"^(?=@@ )", re.MULTILINE)
_TAKES_AWAY = re.compile(r"^-", re.MULTILINE)
_MOST_LINES = 60
_LINE_LENGTH = 200


def excerpt_about(patch: str, tests: Collection[str]) -> str:
    """Return the hunks that take something away, or all if none does. Those that name one of these tests come first."""
    hunks = [
        (heading.partition("\n")[0].rpartition(" b/")[2], hunk)
        for heading, *its_hunks in map(_HUNK.split, _FILE.split(patch))
        for hunk in its_hunks
    ]
    chosen = [(path, hunk) for path, hunk in hunks if _TAKES_AWAY.search(hunk)] or hunks
    names = re.compile("|".join(rf"\b{re.escape(test)}\b" for test in tests))
    chosen = sorted(chosen, key=lambda each: not names.search(each[1]))
    lines = [truncate(line, _LINE_LENGTH) for path, hunk in chosen for line in f"{path} {hunk}".splitlines()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"[{len(lines) - _MOST_LINES} more lines]"]
    if others := dict.fromkeys(path for path, hunk in hunks if (path, hunk) not in chosen):
        lines.append(f"[More has changed in {join_names(others)}]")
    return "\n".join(lines)
