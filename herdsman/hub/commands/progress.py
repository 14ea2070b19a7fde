"""How a project is getting on, for `run` to tell."""

from collections.abc import Sequence

import anyio
from pydantic import NonNegativeFloat
from sqlalchemy import select

from herdsman.core import approvals
from herdsman.core.integration.batch import queued_in
from herdsman.core.integration.review import awaits_the_hub
from herdsman.core.messaging import mailbox
from herdsman.core.sessions import status
from herdsman.core.sessions.hierarchy import is_below
from herdsman.core.sessions.queries import open_turn, unended_sessions
from herdsman.core.sessions.questions import is_overlooked
from herdsman.core.sessions.status import BlockedOn, awaited_by, session_row
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.scheduler import takes_new_work
from herdsman.core.work.status import assignment_row
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.status import event_row, events_after
from herdsman.hub.declare import command
from herdsman.model.api.commands import ProjectProgress
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.roles import Role
from herdsman.model.states import AssignmentState, Lifecycle, TurnOutcome, WorktreeState
from herdsman.model.validation import StrictModel
from herdsman.settings.schema import Limits
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Approval, Assignment, Event, Project, Review, Session, Turn
from herdsman.store.transaction import Tx


class Progress(StrictModel):
    manager: str
    began: float
    since: int
    timeout: NonNegativeFloat


@command(action="status")
async def progress(call: CommandContext, arguments: Progress) -> ProjectProgress:
    """Wait, for `timeout` seconds at most, until something happens in the project or all is quiet."""
    services = call.services
    manager = await services.store.run(Tx.get_one, Session, arguments.manager)
    limits = (await services.config.last_valid(manager.project)).limits

    def news(tx: Tx) -> ProjectProgress | None:
        snapshot = _snapshot(tx, arguments, limits)
        return snapshot if snapshot["events"] or snapshot["quiet"] else None

    with anyio.move_on_after(arguments.timeout):
        return await services.wait(Topic.FEED, EVERYONE, news)
    return await services.store.run(_snapshot, arguments, limits)


def _snapshot(tx: Tx, arguments: Progress, limits: Limits) -> ProjectProgress:
    manager = tx.get_one(Session, arguments.manager)
    if manager.role is not Role.MANAGER or not (project := manager.project):
        advice = 'Its Leads and their work are kept for the next: `herdsman run "GOAL"`.'
        raise HerdsmanError(Code.OFFLINE, f"{manager.name} is now a {manager.role.title()}. {advice}")
    status.check_not_suspended(tx, project)
    team = _team_of(tx, manager)
    events = events_after(tx, arguments.since, (Event.project_id == project.id) | (Event.type == "hub.held_up"))
    about_its_work = Approval.assignment.has(Assignment.project_id == project.id)  # whatever has become of the asker
    waiting = approvals.pending(tx, about_its_work | Approval.session.has(Session.project_id == project.id))
    snapshot: ProjectProgress = {
        "events": [event_row(event) for event in events],
        "sessions": [session_row(tx, session) for session in team],
        "approvals": [approvals.approval_row(approval) for approval in waiting],
        "quiet": not events and _is_quiet(tx, project, manager, limits),
    }
    if not snapshot["quiet"]:
        return snapshot
    unanswered = [session_row(tx, session) for session in team if is_overlooked(session)]
    assignments = [assignment_row(work) for work in _work_since(tx, project, arguments.began)]
    return {**snapshot, "unanswered": unanswered, "answer": _last_answer(tx, manager), "assignments": assignments}


def _team_of(tx: Tx, manager: Session) -> list[Session]:
    leads = [work.lead for work in live_assignments(tx, Assignment.project_id == manager.project_id) if work.lead]
    reviewers = unended_sessions(
        tx, Session.project_id == manager.project_id, Session.id.in_(select(Review.reviewer_id))
    )
    return [manager, *leads, *unended_sessions(tx, is_below(*leads)), *reviewers]


def is_idle(tx: Tx, project: Project, manager: Session, limits: Limits) -> bool:
    """Quiet, and with no turn that merely waits for the person."""
    in_turn = any(open_turn(tx, session) for session in _team_of(tx, manager))
    return not in_turn and _is_quiet(tx, project, manager, limits)


def _is_quiet(tx: Tx, project: Project, manager: Session, limits: Limits) -> bool:
    """Whether nothing more will happen unless a person acts."""
    team, work = _team_of(tx, manager), live_assignments(tx, Assignment.project_id == project.id)
    with_work = (each for each in team if each.lifecycle is Lifecycle.LIVE and mailbox.has_work(tx, each))
    awaited = {awaited_by(tx, session) for session in with_work}
    ready = any(each.state is AssignmentState.WAITING and not each.dependencies for each in work)
    needs_room = BlockedOn.PLACE in awaited or (ready and takes_new_work(tx, project, limits))
    return not (
        awaited - {BlockedOn.PERMISSION, BlockedOn.PLACE}
        or (needs_room and BlockedOn.PERMISSION not in awaited)  # those that wait for the person make none
        or any(each.worktree and each.worktree.state is WorktreeState.REMOVING for each in work)
        or tx.scalar(queued_in(project.id).limit(1))
        or awaits_the_hub(tx, project)
    )


def _last_answer(tx: Tx, manager: Session) -> str | None:
    answered = (Turn.session_id == manager.id, Turn.outcome == TurnOutcome.ANSWERED)
    return tx.scalar(select(Turn.text).where(*answered).order_by(Turn.id.desc()).limit(1))


def _work_since(tx: Tx, project: Project, began: float) -> Sequence[Assignment]:
    """Return the project's assignments, but for those that were retired before `began`."""
    of_this_run = Assignment.retired.is_(None) | (Assignment.retired >= began)
    work = select(Assignment).where(Assignment.project_id == project.id, of_this_run).order_by(Assignment.id)
    return tx.scalars(work).all()
