"""A transcript as a person reads it."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from herdsman.model.clock import iso
from herdsman.model.messages import Kind
from herdsman.model.states import EntryKind
from herdsman.model.text import beginning
from herdsman.model.views import Passage
from herdsman.sessions import transcript
from herdsman.store.tables import Message, Session, TranscriptEntry
from herdsman.store.transaction import Tx

START = "l0"
_MESSAGE_LENGTH = 20_000
_CALLS_AT_ONCE = 10  # of the latest, whose titles a harness may still complete


class Stretch(NamedTuple):
    passages: list[Passage]
    since: str  # where the next begins
    more: bool


def read_stretch(tx: Tx, session: Session, since: str | None, limit: int) -> Stretch:
    """`limit` entries from `since` on, or else the newest."""
    if since:
        own = (TranscriptEntry.session_id == session.id, TranscriptEntry.id >= since)
        entries = tx.scalars(select(TranscriptEntry).where(*own).order_by(TranscriptEntry.id).limit(limit + 1)).all()
    else:
        entries = transcript.latest(tx, session, limit)[::-1]
    passages = [_passage(tx, list(group)) for _, group in itertools.groupby(entries[:limit], _passage_key)]
    if len(entries) > limit:
        return Stretch(passages, entries[limit].id, more=True)
    calls = list(itertools.takewhile(lambda each: each["kind"] == "ran", reversed(passages[-_CALLS_AT_ONCE:])))
    return Stretch(passages, (calls or passages)[-1]["id"] if passages else since or START, more=False)


def _passage_key(entry: TranscriptEntry) -> str | None:
    return entry.turn_id if entry.kind is EntryKind.SAID else entry.id


def _passage(tx: Tx, entries: Sequence[TranscriptEntry]) -> Passage:
    first, text = entries[0], "".join(entry.text for entry in entries)
    passage = Passage(id=first.id, kind=first.kind, time=iso(first.created), origin="", text=text)
    if first.kind is not EntryKind.HEARD:
        return passage
    if first.message_id:
        message = tx.get_one(Message, first.message_id)
        origin, text = _origin(message), beginning(message.text, _MESSAGE_LENGTH)
    else:  # from before entries named their message
        origin, _, text = text.partition(": ")
    if origin.startswith(f"{Kind.OPERATOR} "):
        return {**passage, "kind": Kind.OPERATOR, "text": text}
    return {**passage, "origin": origin, "text": text}


def _origin(message: Message) -> str:
    attributes = message.attributes
    sender = f"{attributes['from']} ({attributes['role']})" if message.sender_id else "the hub"
    outcome = f": {attributes['outcome']}" if "outcome" in attributes else ""
    return f"{message.kind} from {sender}{outcome}"
