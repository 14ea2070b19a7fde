"""Moves a session to another place in the hierarchy, with its conversation."""

from herdsman.delivery import handover, mailbox
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.messages import Delivery, Kind
from herdsman.model.roles import Role
from herdsman.sessions import lifecycle
from herdsman.sessions.briefs import role_brief_for
from herdsman.sessions.ownership import agents_of
from herdsman.settings.schema import Settings
from herdsman.store.signals import Topic
from herdsman.store.tables import Project, Session
from herdsman.store.transaction import Tx


def change_role(tx: Tx, session: Session, role: Role, project: Project | None, settings: Settings) -> None:
    if agents := agents_of(tx, session):
        cause = f"{session.name} has unfinished Agents, and a {role.title()} owns none"
        names = listing(agent.name for agent in agents)
        raise HerdsmanError(Code.CONFLICT, f"{cause}: {names}. Wait for them, or end each with `herdsman stop`.")
    lifecycle.check_seat(tx, role, project)
    handover.take_back_from_seat(tx, session)
    session.role, session.project = role, project
    tx.flush()
    announce_role(tx, session, settings)


def announce_role(tx: Tx, session: Session, settings: Settings) -> None:
    """By a message, as an attached session reads its brief only once, and some harnesses ignore a changed one."""
    mailbox.drop_all(tx, session, Kind.ROLE)
    text = "The person has changed your role. This replaces what you were told of it.\n\n"
    mailbox.send(tx, session, Kind.ROLE, text + role_brief_for(session, settings), delivery=Delivery.QUIET)
    tx.record("session.role_changed", session, name=session.name, role=session.role)
    tx.wake(Topic.SESSION, session.id)
