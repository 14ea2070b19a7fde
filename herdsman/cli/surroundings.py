"""Where a command was typed, and whether a person is there to ask."""

import sys
from pathlib import Path

from herdsman.cli.output import inert
from herdsman.model.errors import Code, HerdsmanError


def current_folder() -> Path:
    try:
        return Path.cwd()
    except OSError as error:
        raise HerdsmanError(Code.NOT_FOUND, "The current folder no longer exists. Change to another.") from error


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    """The person's reply. It is empty if their input has ended."""
    import termios  # on use: commands must start at once

    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before the question is no answer to it
    print(inert(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str) -> None:
    if not has_terminal():
        raise HerdsmanError(Code.INVALID_ARGUMENT, "There is no terminal to ask on. To go ahead, add --yes.")
    if ask(f"{question} [y/N]").lower() not in ("y", "yes"):
        raise HerdsmanError(Code.DENIED, "You did not say yes, so nothing changed.")
