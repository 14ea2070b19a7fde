"""Reads a goal from the command line, a file or standard input."""

import os
import stat
import sys
from argparse import Namespace
from pathlib import Path

from herdsman.cli.grammar import UsageError
from herdsman.cli.output import warn
from herdsman.cli.terminal import listen_to_terminal
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import TEXT_BYTES

_STANDARD_INPUT = "-"


def read_goal(arguments: Namespace) -> str | None:
    if arguments.goal is not None and arguments.file is not None:
        raise UsageError("Give a GOAL or --file, and not both.")
    if _STANDARD_INPUT in (arguments.goal, arguments.file):
        content = sys.stdin.buffer.read(TEXT_BYTES + 1) if sys.stdin else b""
        goal = _text(content, "Standard input")
        listen_to_terminal()
        return goal
    if arguments.file is not None:
        return _text(_read(Path(arguments.file)), arguments.file)
    # Reading it unasked would hang a script whose input stays open, or take the rest of that script for a goal.
    if arguments.goal is None and _has_input():
        warn("Standard input is not read. To take the goal from there, give `-` as the goal.")
    return None if arguments.goal is None else str(arguments.goal)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(TEXT_BYTES + 1)
    except OSError as error:
        raise HerdsmanError(Code.NOT_FOUND, f"Cannot read {path}: {error.strerror}. Name a text file.") from error


def _text(content: bytes, source: str) -> str:
    if len(content) > TEXT_BYTES:
        message = f"{source} is larger than 256 KiB. Put it in the repository, and name that file in a short goal."
        raise HerdsmanError(Code.TOO_LARGE, message)
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError as error:
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    if not text:
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"{source} is empty. Write the goal there.")
    return text


def _has_input() -> bool:
    mode = os.fstat(sys.stdin.fileno()).st_mode if sys.stdin else 0
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
