"""The words of a result: the reports that a session has made since its last one, and what the person told it.

A report is the text that ends a turn with no Agent or question to wait for. If a message is waiting by then, the
result has to wait too, and so may come to hold several reports.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute, aliased

from herdsman.model.messages import MEASURED, Kind, ResultOutcome, declares_blocked
from herdsman.model.text import excerpt, quoted
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx

_QUOTED = "--- Quoted by the hub: what the person told it ---"
_LATER = "--- After a further message ---"
_LOOK_ALIKE = "[It imitates a heading of the hub's here. What follows is its own.]"
_LONGEST_IN_A_PROMPT = 16_000
_MOST_STORED = 1_000_000  # characters: of one report, and of all that wait for a result


class Report(NamedTuple):
    text: str
    head: str | None  # of a Lead's branch, when it said that


def add(session: Session, text: str, *, replaces: bool) -> None:
    """Add a turn's final text to the report that a session is making. A `BLOCKED` goes first, where it counts."""
    earlier = None if replaces else session.owed_result
    parts = (text, earlier) if declares_blocked(text) else (earlier, text)
    session.owed_result = excerpt("\n\n".join(filter(None, parts)), _MOST_STORED)


def keep(session: Session, head: str | None) -> None:
    """Put a finished report where no later turn replaces it. The result is still owed."""
    reports = unsent(session, head)
    cut = [Report(excerpt(each.text, _MOST_STORED // len(reports)), each.head) for each in reports]
    session.kept_result, session.owed_result = json.dumps(cut), ""


def kept(session: Session) -> list[Report]:
    return [Report(*each) for each in json.loads(session.kept_result or "[]")]


def unsent(session: Session, head: str | None) -> list[Report]:
    """The reports that a session's next result holds, oldest first."""
    return [*kept(session), Report(session.owed_result, head)] if session.owed_result else kept(session)


def is_blocked(reports: Sequence[Report], head: str | None) -> bool:
    """Whether one of these says `BLOCKED`, with no commit since. Words alone, such as "Understood.", lift nothing."""
    return any(declares_blocked(each.text) and head in (each.head, None) for each in reports)


def paragraphs(reports: Sequence[Report]) -> list[str]:
    texts = [without_headings(each.text) for each in reports]
    return [*texts[:1], *(f"{_LATER}\n{text}" for text in texts[1:])]


def without_headings(text: str) -> str:
    """Replace the hub's headings in a text that is not the hub's."""
    return text.replace(MEASURED, _LOOK_ALIKE).replace(_QUOTED, _LOOK_ALIKE)


def quotations(tx: Tx, session: Session) -> list[str]:
    """What the person has said to a session since its last result: a paragraph a message, under one heading."""
    said = select(Message.text).where(received_since_last_result(session.id), Message.kind == Kind.OPERATOR)
    texts = [quoted(without_headings(text)) for text in tx.scalars(said.order_by(Message.id))]
    return [f"{_QUOTED}\n{texts[0]}", *texts[1:]] if texts else []


def received_since_last_result(session_id: str | InstrumentedAttribute[str]) -> ColumnElement[bool]:
    """The SQL condition for the messages to a session that no result has answered. A `failed` one answers none."""
    result = aliased(Message)
    answers = (result.kind == Kind.RESULT, result.attributes["outcome"].as_string() != ResultOutcome.FAILED)
    last = select(func.max(result.id)).where(result.sender_id == session_id, *answers).correlate_except(result)
    return (Message.receiver_id == session_id) & (
        Message.id > func.coalesce(last.scalar_subquery(), literal_column("0"))
    )


def shortened(texts: Sequence[str], where_whole: str) -> list[str]:
    """Fit texts into one prompt. Only the longest are cut, and in the middle, so each keeps its start and its end."""
    mark, room, share = f" [Cut here. {where_whole} has all of it.] ", _LONGEST_IN_A_PROMPT, 0
    for number, length in enumerate(sorted(map(len, texts))):
        share = room // (len(texts) - number)
        if length > share:
            break
        room -= length
    half = max((share - len(mark)) // 2, 1)
    return [text if len(text) <= share else f"{text[:half]}{mark}{text[-half:]}" for text in texts]
