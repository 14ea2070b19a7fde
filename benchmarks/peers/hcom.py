"""hcom: each command is a process on a shared SQLite file, and a send wakes the listener over loopback TCP."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import StringIO
from pathlib import Path
from typing import IO

from benchmarks.pair import RECEIVE_TIMEOUT_SECONDS, Pair
from benchmarks.peers.installation import install
from benchmarks.peers.program import Program

VERSION = "0.7.31"
NAME = f"hcom {VERSION}"


@contextmanager
def pair(folder: Path) -> Iterator[Pair]:
    hcom = Program(install(f"hcom=={VERSION}") / "hcom", home=folder)
    _prevent_update_check(folder)
    for agent in ("sender", "receiver"):
        hcom.run("start", "--as", agent)
    with ExitStack() as listener:
        yield _HcomPair(hcom, listener)


def _prevent_update_check(home: Path) -> None:
    """Keep hcom from looking for a new release, by the file that says it has looked within a day."""
    last_check = home / ".hcom" / ".tmp" / "flags" / "update_check"
    last_check.parent.mkdir(parents=True)
    last_check.touch()


class _HcomPair:
    settles_in = 0.1

    def __init__(self, hcom: Program, listener: ExitStack) -> None:
        self._hcom = hcom
        self._listener = listener
        self._heard: IO[str] = StringIO()

    def send(self, text: str) -> None:
        self._hcom.run("send", "@receiver", "--name", "sender", "--", text)

    def receive(self) -> str:
        # A listener prints all that is unread and exits. Reading to its end only now keeps its exit out of the timing.
        line = self._heard.readline() or self._listen_again()
        if not line:
            raise TimeoutError("hcom listen ended without a message")
        return str(json.loads(line)["text"])

    def status(self) -> None:
        self._hcom.run("list")

    def _listen_again(self) -> str:
        self._listener.close()
        listening = self._hcom.running("listen", str(RECEIVE_TIMEOUT_SECONDS), "--name", "receiver", "--json")
        self._heard = self._listener.enter_context(listening)
        return self._heard.readline()
