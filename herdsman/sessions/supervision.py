"""The way up the hierarchy."""

from herdsman.delivery import mailbox
from herdsman.model.messages import Delivery, Kind, StatusOutcome
from herdsman.model.roles import Role
from herdsman.sessions.lookup import unended_sessions
from herdsman.sessions.ownership import owner_of
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


def supervisor_of(tx: Tx, session: Session) -> mailbox.Mailbox | None:
    if session.is_reviewer:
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
    tx.record("session.stalled", session, name=session.name, reason=reason)
    tell_supervisor(tx, session, StatusOutcome.STALLED, f"The hub reports that {session.name} is held up. {reason}")
