"""Writes to the person. Whatever an agent wrote stays text: none of it can steer the terminal."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

# Control characters but for tab and newline, and those that reorder what is shown.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NEEDS_A_PERSON = 3


def inert(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def show(text: str) -> None:
    print(inert(text), flush=True)


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def print_json(answer: Mapping[str, object]) -> None:
    print(json.dumps(answer), flush=True)


def respond(arguments: Namespace, answer: Mapping[str, object], text: str) -> None:
    if arguments.json:
        print_json(answer)
    else:
        show(text)


def one_line(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(heading), *(["-" if cell is None else one_line(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
