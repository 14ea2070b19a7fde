"""What there is, and what has happened."""

from collections.abc import Sequence
from pathlib import Path

import anyio
from pydantic import Field
from sqlalchemy import ColumnElement, select

from herdsman import approvals
from herdsman.assignments.lookup import live_assignments
from herdsman.assignments.rows import assignment_row, refresh_heads
from herdsman.commands.handles import root_of
from herdsman.door.declarations import command
from herdsman.model.answers import Answer
from herdsman.model.clock import iso
from herdsman.model.shapes import Shape
from herdsman.model.states import Lifecycle
from herdsman.policy.rulebook import read_rulebook
from herdsman.services import Services
from herdsman.sessions.concerns import concerns
from herdsman.sessions.lookup import unended_sessions
from herdsman.sessions.questions import is_overlooked
from herdsman.sessions.rows import message_row, session_row
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Assignment, Event, Message, Project, Session
from herdsman.store.transaction import Tx

_EVENTS_A_PAGE = 1000
_LARGEST_NUMBER = 2**62  # SQLite's integers end somewhere


class Status(Shape):
    folder: Path | None = None  # its project gets warnings too, sessions or not
    all: bool = False


class Messages(Shape):
    limit: int = Field(100, ge=1, le=_LARGEST_NUMBER)


class Events(Shape):
    since: int = Field(0, ge=0, le=_LARGEST_NUMBER)
    timeout: float = Field(0, ge=0)


@command()
async def status(services: Services, arguments: Status) -> Answer:
    projects = await services.store.run(_projects_in_use)
    async with anyio.create_task_group() as tasks:
        for project in projects:
            tasks.start_soon(refresh_heads, services, project)
        here = await root_of(arguments.folder)

    def look(tx: Tx) -> Answer:
        sessions = tx.scalars(select(Session).order_by(Session.id)).all() if arguments.all else unended_sessions(tx)
        work = tx.scalars(select(Assignment).order_by(Assignment.id)) if arguments.all else live_assignments(tx)
        return {
            "sessions": [session_row(tx, session) for session in sessions],
            "assignments": [assignment_row(assignment) for assignment in work],
            "approvals": [approvals.approval_row(approval) for approval in approvals.pending(tx)],
            "unanswered": [session_row(tx, session) for session in sessions if is_overlooked(session)],
            "concerns": concerns(tx),
            "options": {str(project.root): project.options for project in projects if project.options},
        }

    roots = dict.fromkeys([None, *(project.root for project in projects), here])
    warnings = (warning for root in roots for warning in read_rulebook(services.home, root).warnings())
    return {**await services.store.run(look), "warnings": list(dict.fromkeys(warnings))}


@command()
async def messages(services: Services, arguments: Messages) -> Answer:
    newest = select(Message).order_by(Message.id.desc()).limit(arguments.limit)
    return {"messages": await services.store.run(lambda tx: [message_row(each) for each in tx.scalars(newest)][::-1])}


@command()
async def events(services: Services, arguments: Events) -> Answer:
    """The next page of the audit log. If it is empty, wait up to `timeout` seconds for more."""
    found = await services.store.run(events_after, arguments.since)
    if not found:
        with anyio.move_on_after(arguments.timeout):
            found = await services.wait(Topic.FEED, EVERYONE, lambda tx: events_after(tx, arguments.since))
    return {"events": [event_row(event) for event in found]}


def events_after(tx: Tx, seq: int, *conditions: ColumnElement[bool]) -> Sequence[Event]:
    return tx.scalars(select(Event).where(Event.seq > seq, *conditions).order_by(Event.seq).limit(_EVENTS_A_PAGE)).all()


def event_row(event: Event) -> Answer:
    return {
        "seq": event.seq,
        "time": iso(event.created),
        "type": event.type,
        "session": event.session_id,
        **event.details,
    }


def _projects_in_use(tx: Tx) -> Sequence[Project]:
    in_use = select(Session.project_id).where(Session.lifecycle != Lifecycle.ENDED)
    return tx.scalars(select(Project).where(Project.id.in_(in_use))).all()
