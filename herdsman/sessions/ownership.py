"""The way down the hierarchy: who owns which Agents."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from herdsman.sessions.lookup import unended_sessions
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


def agents_of(tx: Tx, owner: Session) -> Sequence[Session]:
    """Its own that are unfinished."""
    return unended_sessions(tx, Session.owner_id == owner.id)


def owner_of(tx: Tx, agent: Session) -> Session:
    return tx.get_one(Session, agent.owner_id)


def owners_above(tx: Tx, session: Session) -> list[Session]:
    """From its own up to its Lead."""
    if not session.owner_id:
        return []
    owner = owner_of(tx, session)
    return [owner, *owners_above(tx, owner)]


def is_below(*owners: Session) -> ColumnElement[bool]:
    """Holds for their Agents, for the Agents of those, and so on."""
    tree = select(Session.id).where(Session.owner_id.in_([owner.id for owner in owners])).cte(recursive=True)
    tree = tree.union_all(select(Session.id).join(tree, Session.owner_id == tree.c.id))
    return Session.id.in_(select(tree.c.id))
