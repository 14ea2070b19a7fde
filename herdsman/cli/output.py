"""Writes to the person. Whatever an agent wrote stays text: none of it can steer the terminal."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import TextIO

from herdsman.model.text import escape_terminal, one_line

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_WIDTH_IN_A_PIPE = 200
_NARROWEST_CELL = 20


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NEEDS_A_PERSON = 3


def is_screen(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def width_of(stream: TextIO) -> int:
    """Return the width to fill: one short of the last column, where some terminals wrap."""
    columns = os.get_terminal_size(stream.fileno()).columns if stream.isatty() else 0
    return columns - 1 if columns else _WIDTH_IN_A_PIPE


def show(text: str, style: str = "", end: str = "\n", stream: TextIO | None = None) -> None:
    """Print escaped text. `style` is a key of _STYLES, and applies on a terminal only."""
    text, stream = escape_terminal(text), stream or sys.stdout
    if style and is_screen(stream) and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    print(text, end=end, file=stream, flush=True)


def warn(text: str) -> None:
    print(escape_terminal(text), file=sys.stderr, flush=True)


def print_json(answer: Mapping[str, object]) -> None:
    print(json.dumps(answer), flush=True)


def respond(arguments: Namespace, answer: Mapping[str, object], text: str) -> None:
    """Print `answer` with --json, and `text` without."""
    if arguments.json:
        print_json(answer)
    else:
        show(text)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Lay rows out in columns, one line each. The last column is cut to fit."""
    cells = [list(heading), *([_cell(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)][:-1]
    room = max(width_of(sys.stdout) - sum(widths) - 2 * len(widths), _NARROWEST_CELL)
    return "\n".join("  ".join([*map(str.ljust, row, widths), one_line(row[-1], room)]) for row in cells)


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    indent = " " * (len(text) - len(text.lstrip(" ")))
    return indent + (escape_terminal(one_line(text, _WIDTH_IN_A_PIPE)) or "-")
