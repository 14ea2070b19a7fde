"""The way up the hierarchy."""

from herdsman.delivery import mailbox
from herdsman.model.roles import Role
from herdsman.sessions.lookup import live_sessions
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


def supervisor_of(tx: Tx, session: Session) -> mailbox.Mailbox | None:
    project = session.project
    # An assigned Lead writes to the seat even while it is empty, and so never to the Chief.
    if project and session.role is Role.LEAD and (session.assignment or mailbox.manager_of(tx, project)):
        return project
    return next(iter(live_sessions(tx, Session.role == Role.CHIEF, Session.id != session.id)), None)
