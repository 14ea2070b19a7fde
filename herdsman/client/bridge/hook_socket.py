"""How a hook that can only run a command finds the bridge of its own conversation: they have one parent and folder."""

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
    """A program with several conversations has several bridges. Then none is asked, and the messages keep waiting."""
    with suppress(OSError, ValueError), ExitStack() as links:
        pattern = f"{_conversation()}-*"
        with chdir(home.bridges):
            (link,) = [links.enter_context(link) for path in Path().glob(pattern) if (link := _reach(path))]
        link.sendall(_CONTINUED if continued else _FRESH)
        return links.enter_context(link.makefile()).read() or LET_IT_END
    return LET_IT_END


def _conversation() -> str:
    return f"{os.getppid()}-{Path().stat().st_ino}"


def _reach(path: Path) -> socket.socket | None:
    link = socket.socket(socket.AF_UNIX)
    link.settimeout(_ANSWER_SECONDS)
    try:
        link.connect(str(path))
    except ConnectionRefusedError:  # its bridge was killed
        link.close()
        return None
    return link


def _answer_hooks(listener: socket.socket, turn_end: TurnEnd) -> None:
    while listener.fileno() >= 0:
        with suppress(OSError), listener.accept()[0] as link:
            if question := link.recv(1):
                link.sendall(turn_end.verdict(continued=question == _CONTINUED).encode())
