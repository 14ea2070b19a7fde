"""Lets a hook that can only run a command find its conversation's bridge, by their shared parent and folder."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path

from herdsman.client.bridge.turn_end import LET_IT_END, TurnEnd
from herdsman.settings.home import Home

_ANSWER_SECONDS = 20
_FRESH, _CONTINUED = b"f", b"c"


@contextmanager
def open_to_hooks(home: Home, turn_end: TurnEnd) -> Iterator[None]:
    """Answer hooks on a Unix socket during the block."""
    name = f"{_conversation()}-{os.getpid()}"
    home.create()
    home.bridges.mkdir(exist_ok=True)
    (home.bridges / name).unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with chdir(home.bridges):  # a socket's path may have only about a hundred bytes
            listener.bind(name)
        listener.listen()
        threading.Thread(target=_answer_hooks, args=(listener, turn_end), daemon=True).start()
        try:
            yield
        finally:
            (home.bridges / name).unlink(missing_ok=True)


def ask_own_bridge(home: Home, *, continued: bool) -> str:
    """Return the bridge's verdict on the end of a turn.

    If the program has several bridges, none is asked, and the messages keep waiting.
    """
    with suppress(OSError, ValueError), ExitStack() as connections:
        pattern = f"{_conversation()}-*"
        with chdir(home.bridges):
            (connection,) = [
                connections.enter_context(connection) for path in Path().glob(pattern) if (connection := _reach(path))
            ]
        connection.sendall(_CONTINUED if continued else _FRESH)
        return connections.enter_context(connection.makefile()).read() or LET_IT_END
    return LET_IT_END


def _conversation() -> str:
    return f"{os.getppid()}-{Path().stat().st_ino}"


def _reach(path: Path) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(_ANSWER_SECONDS)
    try:
        connection.connect(str(path))
    except ConnectionRefusedError:  # its bridge was killed
        connection.close()
        return None
    return connection


def _answer_hooks(listener: socket.socket, turn_end: TurnEnd) -> None:
    while listener.fileno() >= 0:
        with suppress(OSError), listener.accept()[0] as connection:
            if question := connection.recv(1):
                connection.sendall(turn_end.verdict(continued=question == _CONTINUED).encode())
