"""Counts the turns that `message`s have started, one from another, with no commit and no word from the person.

A session's `chain` is the count up to its latest turn, and whatever it sends carries that on. So a ring of any length
is counted as a pair is, and so is one that goes by way of a result or a notice.
"""

from collections.abc import Sequence

from sqlalchemy import update

from herdsman.core.services import Services
from herdsman.model.messages import Kind
from herdsman.model.states import Lifecycle
from herdsman.store.tables import Message, Session, Turn
from herdsman.store.transaction import Tx

_NOTICES = (Kind.INTEGRATION, Kind.REMOVAL, Kind.SESSION_STATUS)


def extend(session: Session, turn: Turn, messages: Sequence[Message]) -> None:
    """Update a session's count as its turn is handed messages, at its start or later."""
    waking = [message for message in messages if message.wakes]
    if any(message.kind is Kind.OPERATOR for message in waking):
        session.chain = 0
    elif any(message.id == turn.woken_by for message in waking):
        session.chain = max(_count_at(message, session) for message in waking)
    else:
        session.chain = max([session.chain, *(message.chain for message in waking)])


async def notice_commit(services: Services, session: Session) -> None:
    """Reset the count of every session in this one's folder, if a commit has been made there."""
    if session.project and (head := await services.workspaces.of(session).head()):
        await services.store.run(_note_head, session.id, head)


def _count_at(message: Message, woken: Session) -> int:
    if message.kind in _NOTICES:  # they follow from what the woken session did, so its own count goes on
        return max(message.chain, woken.chain)
    return message.chain + (message.kind is Kind.MESSAGE)


def _note_head(tx: Tx, session_id: str, head: str) -> None:
    session = tx.get_one(Session, session_id)
    if session.seen_head not in (None, head):
        there = (Session.folder == session.folder, Session.lifecycle != Lifecycle.ENDED)
        tx.execute(update(Session).where(*there).values(chain=0, seen_head=head))
    session.seen_head = head
