"""Finds a text in what sessions said and ran. It is literal, but for case."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, select

from herdsman.model.states import EntryKind
from herdsman.model.text import beginning, ending
from herdsman.store.tables import OUTPUT_INDEX, Session, TranscriptEntry
from herdsman.store.transaction import Tx

_SHORTEST_INDEXED = 3
_ENTRIES_AT_ONCE = 200
_LINES_A_SESSION = 20  # or one that says the text often would hide all the others
_CONTEXT_LENGTH = 150  # of a long line, on either side


@dataclass
class Found:
    lines: dict[Session, list[str]] = field(default_factory=dict)  # each one's oldest first
    more: bool = False


def search(tx: Tx, text: str, limit: int, only: Session | None, may_read: Callable[[Session], bool]) -> Found:
    """The newest `limit` lines."""
    text = text.replace("\0", "\ufffd")  # as it is stored
    found, passed_over = Found(), set[str]()
    for entry in _candidates(tx, text, only, passed_over):
        session = tx.get_one(Session, entry.session_id)
        if session not in found.lines and not may_read(session):
            passed_over.add(session.id)
            continue
        for line in reversed(list(_lines(entry.text, text))):
            if not limit:
                return Found(found.lines, more=True)
            lines = found.lines.setdefault(session, [])
            if len(lines) == _LINES_A_SESSION and not only:
                passed_over.add(session.id)
                found.more = True
                break
            lines.insert(0, line)
            limit -= 1
    return found


def _candidates(tx: Tx, text: str, only: Session | None, passed_over: Collection[str]) -> Iterator[TranscriptEntry]:
    """Newest first and a page at a time, so that a common text costs no more than a rare one."""
    query = select(TranscriptEntry).where(*([TranscriptEntry.session_id == only.id] if only else []))
    place: ColumnElement[str]
    if len(text) >= _SHORTEST_INDEXED:
        place, phrase = OUTPUT_INDEX.c.rowid, '"' + text.replace('"', '""') + '"'
        query = query.join(OUTPUT_INDEX, place == TranscriptEntry.id).where(OUTPUT_INDEX.c.text.match(phrase))
    else:
        place, holds_text = TranscriptEntry.id.expression, TranscriptEntry.text.contains(text, autoescape=True)
        query = query.where(TranscriptEntry.kind != EntryKind.HEARD, holds_text)
    query = query.order_by(place.desc()).limit(_ENTRIES_AT_ONCE)
    page = tx.scalars(query).all()
    while page:
        yield from (entry for entry in page if entry.session_id not in passed_over)
        page = tx.scalars(query.where(place < page[-1].id, TranscriptEntry.session_id.not_in(passed_over))).all()


def _lines(entry: str, text: str) -> Iterator[str]:
    pattern, end = re.compile(re.escape(text), re.IGNORECASE), 0
    while match := pattern.search(entry, end):
        before, after = entry[: match.start()].rpartition("\n")[2], entry[match.end() :].partition("\n")[0]
        yield f"{ending(before, _CONTEXT_LENGTH)}{match[0]}{beginning(after, _CONTEXT_LENGTH)}".strip()
        end = match.end() + len(after)
