"""The way down the hierarchy: who owns which Agents.

The way up the hierarchy.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from herdsman.core.messaging import mailbox
from herdsman.core.sessions.queries import unended_sessions
from herdsman.model.messages import Delivery, Kind, StatusOutcome
from herdsman.model.roles import Role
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


def supervisor_of(tx: Tx, session: Session) -> mailbox.Mailbox | None:
    if session.purpose:
        return session.project
    if session.is_agent:
        return owner_of(tx, session)
    project = session.project
    # An assigned Lead writes to the seat even while it is empty, and so never to the Chief.
    if project and session.role is Role.LEAD and (session.assignment or mailbox.manager_of(tx, project)):
        return project
    return next(iter(unended_sessions(tx, Session.role == Role.CHIEF, Session.id != session.id)), None)


def handle_of(session: Session) -> dict[str, str]:
    """The attribute of a message by which its supervisor knows the session."""
    if session.label:
        return {"agent": session.label}
    return {"branch": session.assignment.branch} if session.assignment else {}


def tell_supervisor(
    tx: Tx, session: Session, outcome: StatusOutcome, text: str, delivery: Delivery = Delivery.NOW
) -> None:
    """The hub's own word about a session."""
    if supervisor := supervisor_of(tx, session):
        attributes = {"outcome": outcome, **handle_of(session)}
        mailbox.send(
            tx, supervisor, Kind.SESSION_STATUS, text, sender=session, delivery=delivery, attributes=attributes
        )


def tell_of_stall(tx: Tx, session: Session, reason: str) -> None:
    """Its supervisor gets a message, and the person an event."""
    tx.record(session, {"type": "session.stalled", "name": session.name, "reason": reason})
    tell_supervisor(tx, session, StatusOutcome.STALLED, f"The hub reports that {session.name} is held up. {reason}")
