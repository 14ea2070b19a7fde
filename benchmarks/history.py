"""Fills a store with the sessions, messages and transcripts of long use."""

import itertools
import random
from pathlib import Path

from sqlalchemy import insert

from herdsman.model.messages import Kind
from herdsman.model.roles import Role
from herdsman.model.states import EntryKind, MessageState
from herdsman.store.engine import open_engine
from herdsman.store.tables import Event, Message, Retries, SavedConversation, Session, SessionUsage, TranscriptEntry

COMMON, RARE = "the test", "segmentation fault"
_ROWS_AT_ONCE = 10_000
_RARE_LINES = 10
_WORDS = [
    "the",
    "test",
    "passes",
    "fails",
    "branch",
    "merge",
    "commit",
    "file",
    "module",
    "import",
    "error",
    "value",
    "check",
    "build",
    "cache",
    "query",
    "index",
    "request",
    "session",
    "token",
    "parser",
    "config",
    "server",
    "client",
    "timeout",
    "retry",
    "schema",
    "column",
    "handler",
    "fixture",
    "of",
    "and",
    "in",
    "to",
]


def fill(database: Path, folder: Path, project_id: str, sessions: int, rows: int) -> None:
    """Fill the store with parked Leads, and with `rows` each of messages, transcript lines and events."""
    dice = random.Random(0)
    rare = set(dice.sample(range(rows), _RARE_LINES))

    def line(number: int) -> str:
        return f"{' '.join(dice.choices(_WORDS, k=12))} {RARE if number in rare else number}"

    with open_engine(database).begin() as store:
        lead = {"role": Role.LEAD, "project_id": project_id, "folder": folder, "tag": "tag", "environment": {}}
        parked = [{**lead, "name": f"old-{n}"} for n in range(sessions)]
        ids = store.scalars(insert(Session).returning(Session.id), parked).all()
        owners = [{"session_id": id_} for id_ in ids]
        store.execute(insert(SavedConversation).values(id="only", resumable=True), owners)
        store.execute(insert(Retries), owners)
        store.execute(insert(SessionUsage), owners)
        sent = {"kind": Kind.MESSAGE, "state": MessageState.DELIVERED, "attributes": {"from": "a"}, "gives_work": False}
        for first in range(0, rows, _ROWS_AT_ONCE):
            pairs = list(zip(range(first, first + _ROWS_AT_ONCE), itertools.cycle(ids)))
            messages = [{"sender_id": dice.choice(ids), "receiver_id": id_, "text": line(n)} for n, id_ in pairs]
            store.execute(insert(Message).values(sent), messages)
            entries = [{"session_id": id_, "text": line(n)} for n, id_ in pairs]
            store.execute(insert(TranscriptEntry).values(kind=EntryKind.SAID), entries)
            events = [{"session_id": id_} for _, id_ in pairs]
            store.execute(insert(Event).values(type="tool.call", project_id=project_id, details={}), events)
