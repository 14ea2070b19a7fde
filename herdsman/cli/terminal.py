"""Where a command was typed, and whether a person is there to ask."""

import os
import select
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import escape_terminal

_QUICK_CHECKS = 60  # a second apart, while the person is likely to be near
_SECONDS_BETWEEN_LATER_CHECKS = 5


def current_folder() -> Path:
    try:
        return Path.cwd()
    except OSError as error:
        raise HerdsmanError(Code.NOT_FOUND, "The current folder no longer exists. Change to another.") from error


def here() -> str | None:
    """Return the current folder, or None if it is gone, as a worktree that has just been removed is."""
    with suppress(HerdsmanError):
        return str(current_folder())
    return None


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def listen_to_terminal() -> None:
    """Reopen standard input on the terminal, so that the person can be asked after a piped goal."""
    if sys.stderr.isatty():
        with suppress(OSError), Path(os.ctermid()).open() as terminal:
            os.dup2(terminal.fileno(), sys.stdin.fileno())


def ask(question: str, is_open: Callable[[], bool] = lambda: True) -> str:
    """Return the person's reply. It is empty if their input has ended, or the question is no longer open."""
    import termios  # on use: commands must start at once

    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before the question is no answer to it
    print(escape_terminal(question), end=" ", file=sys.stderr, flush=True)
    pauses = iter([1] * _QUICK_CHECKS)
    while not select.select([sys.stdin], [], [], next(pauses, _SECONDS_BETWEEN_LATER_CHECKS))[0]:
        if not is_open():
            print("(It no longer waits for you.)", file=sys.stderr, flush=True)
            return ""
    return sys.stdin.readline().strip()


def confirm(question: str) -> None:
    """Ask for a yes, and raise without one."""
    if not has_terminal():
        raise HerdsmanError(Code.INVALID_ARGUMENT, "There is no terminal to ask on. To go ahead, add --yes.")
    if ask(f"{question} [y/N]").lower() not in ("y", "yes"):
        raise HerdsmanError(Code.DENIED, "You did not say yes, so nothing changed.")
