"""Copies that never change, which only their author and their receivers may read."""

from sqlalchemy import ColumnElement, select

from herdsman.delivery.mailbox import addressed_to
from herdsman.model.states import MessageState
from herdsman.store.tables import Enclosure, Evidence, Message, Session
from herdsman.store.transaction import Tx


def keep(tx: Tx, name: str, content: bytes, author: Session | None) -> str:
    """Store a copy, and return its ref."""
    return tx.insert(Evidence(name=name, content=content, author_id=author.id if author else None)).id


def holds(tx: Tx, session: Session, ref: str) -> bool:
    return tx.scalar(select(Evidence.id).where(Evidence.id == ref, _held_by(session))) is not None


def held_refs(tx: Tx, session: Session) -> list[str]:
    """Newest first."""
    return list(tx.scalars(select(Evidence.id).where(_held_by(session)).order_by(Evidence.id.desc())))


def _held_by(session: Session) -> ColumnElement[bool]:
    let_through = addressed_to(session) & Message.state.not_in([MessageState.HELD, MessageState.REFUSED])
    received = select(Enclosure).join(Message).where(Enclosure.evidence_id == Evidence.id, let_through)
    return (Evidence.author_id == session.id) | received.exists()
