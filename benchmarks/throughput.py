"""Messages stored a second, beside single commits to a bare SQLite file that is as durable."""

import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.figures import Figure
from benchmarks.stage import Attached, Stage

_SENDERS = 50
_MESSAGES_EACH = 100
_TEXT = "The login test fails on main since the session refactoring. Can you look at it?"


def measure(stage: Stage) -> Iterator[Figure]:
    yield Figure("bare SQLite, single commits", bare := _bare_rate(stage), "a second")
    stage.start_hub()
    senders = [stage.join("lead") for _ in range(_SENDERS)]

    def send_all(sender: Attached, receiver: Attached) -> None:
        for _ in range(_MESSAGES_EACH):
            sender.client.message_peer(session=receiver.id, message=_TEXT)

    with stage.profiled("send"), ThreadPoolExecutor(_SENDERS) as threads:
        began = time.monotonic()
        list(threads.map(send_all, senders, [*senders[1:], senders[0]]))
        seconds = time.monotonic() - began
    stored = len(stage.ask("messages", limit=_SENDERS * _MESSAGES_EACH)["messages"])
    yield Figure(f"messages stored, {_SENDERS} senders", stored / seconds, "a second", at_least=bare)


def _bare_rate(stage: Stage) -> float:
    with closing(sqlite3.connect(stage.root / "bare.db", isolation_level=None)) as bare:
        bare.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE messages (text)")
        began = time.monotonic()
        for _ in range(commits := _SENDERS * _MESSAGES_EACH):
            bare.execute("INSERT INTO messages VALUES (?)", (_TEXT,))
        return commits / (time.monotonic() - began)
