"""Ends the process of a session that has nothing to do, to free its slot. Its next message starts another."""

from collections.abc import Sequence

from sqlalchemy import func, select

from herdsman.core.messaging import mailbox
from herdsman.core.sessions import run_state
from herdsman.model.states import Activity
from herdsman.store.tables import Session, Turn
from herdsman.store.transaction import Tx

PATIENCE_SECONDS = 60  # after which a session that waits for a slot is overdue


def park_some(tx: Tx, holders: Sequence[Session], count: int, *, overdue: bool) -> None:
    """Stop up to `count` idle processes.

    A session that cannot resume its conversation is stopped only when the one that waits is `overdue`.
    """
    for holder in [each for each in _in_parking_order(tx, holders) if each.conversation.resumable or overdue][:count]:
        park_if_idle(tx, holder)


def park_if_idle(tx: Tx, session: Session) -> None:
    if can_be_parked(tx, session):
        run_state.revoke_launch(tx, session)
        tx.record(session, {"type": "session.parked", "name": session.name})


def _in_parking_order(tx: Tx, holders: Sequence[Session]) -> list[Session]:
    """The sessions that can be parked: those that can resume first, and of them the longest unused."""

    def rank(each: Session) -> tuple[bool, float]:
        return not each.conversation.resumable, tx.scalar(
            select(func.max(Turn.ended)).where(Turn.session_id == each.id)
        ) or 0

    return sorted((holder for holder in holders if can_be_parked(tx, holder)), key=rank)


def can_be_parked(tx: Tx, holder: Session) -> bool:
    """Whether a session's process has nothing to do: it is idle, or waits for a quota."""
    return bool(holder.awaited_account) or (holder.activity is Activity.IDLE and not mailbox.has_work(tx, holder))
