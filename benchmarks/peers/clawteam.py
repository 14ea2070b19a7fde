"""clawteam: each message is a file in the receiver's folder, which a watcher polls."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from benchmarks.pair import RECEIVE_TIMEOUT_SECONDS, Pair
from benchmarks.peers.installation import install
from benchmarks.peers.program import Program

VERSION = "0.2.0"
NAME = f"clawteam {VERSION}"
TEAM = "bench"


@contextmanager
def pair(folder: Path) -> Iterator[Pair]:
    clawteam = Program(install(f"clawteam=={VERSION}") / "clawteam", home=folder)
    clawteam.run("team", "spawn-team", TEAM, "--agent-name", "sender")
    with clawteam.running("team", "request-join", TEAM, "receiver"):
        clawteam.run("team", "approve-join", TEAM, _await_join_request(clawteam))
    # One watcher serves every message, as it would for a user, so its start is never timed.
    with clawteam.running("--json", "inbox", "watch", TEAM, "--agent", "receiver") as watched:
        yield _ClawteamPair(clawteam, watched)


def _await_join_request(clawteam: Program) -> str:
    deadline = time.monotonic() + RECEIVE_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        inbox = json.loads(clawteam.run("--json", "inbox", "peek", TEAM, "--agent", "sender"))
        if inbox["messages"]:
            return str(inbox["messages"][0]["requestId"])
    raise TimeoutError("clawteam's receiver did not ask to join the team")


class _ClawteamPair:
    settles_in = 1.0  # the watcher's default period, which is also longer than its start

    def __init__(self, clawteam: Program, watched: IO[str]) -> None:
        self._clawteam = clawteam
        self._lines: SimpleQueue[str] = SimpleQueue()
        Thread(target=self._collect, args=(watched,), daemon=True).start()  # a queue can time out; readline cannot

    def send(self, text: str) -> None:
        self._clawteam.run("inbox", "send", "--from", "sender", "--", TEAM, "receiver", text)

    def receive(self) -> str:
        try:
            line = self._lines.get(timeout=RECEIVE_TIMEOUT_SECONDS)
        except Empty:
            raise TimeoutError("clawteam inbox watch printed no message") from None
        return str(json.loads(line)["content"])

    def status(self) -> None:
        self._clawteam.run("team", "status", TEAM)

    def _collect(self, watched: IO[str]) -> None:
        with suppress(ValueError):  # the pipe may be closed between two lines when the pair is taken down
            for line in watched:
                self._lines.put(line)
