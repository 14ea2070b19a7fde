"""`progress`: the long poll with which `herdsman run` follows a project."""

from collections.abc import Sequence

import anyio
from pydantic import NonNegativeFloat
from sqlalchemy import func, select

from herdsman.core import approvals
from herdsman.core.attention import is_quiet, needing_attention, team_of
from herdsman.core.goal_state import IS_UNFINISHED, goals_of
from herdsman.core.goals.rows import goal_row
from herdsman.core.sessions import status
from herdsman.core.sessions.queries import find_session, unended_sessions, unknown_session_error
from herdsman.core.sessions.status import session_row
from herdsman.core.work.queries import assignments, newest_assignment
from herdsman.core.work.status import assignment_row
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.run import goal_began
from herdsman.hub.commands.status import event_row, events_after
from herdsman.hub.declare import command
from herdsman.model.api.commands import AttentionItem, ProjectProgress
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.roles import Role
from herdsman.model.states import TurnOutcome
from herdsman.model.validation import StrictModel
from herdsman.settings.schema import Limits
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Assignment, Event, Goal, Integration, Message, Project, Session, Turn
from herdsman.store.transaction import Tx

_FROM_ABOVE = (Kind.INSTRUCTION, Kind.MESSAGE, Kind.OPERATOR)
# Kinds of attention item.
_FAILURES = ("failed", "budget", "held_up", "blocked", "unmerged")
_UNFINISHED = ("stopped", "interrupted", "stuck", "dependency")


class Progress(StrictModel):
    manager: str
    began: float
    since: int
    timeout: NonNegativeFloat


@command(action="status")
async def progress(call: CommandContext, arguments: Progress) -> ProjectProgress:
    """Wait, for `timeout` seconds at most, until something happens in a Manager's project or all is quiet."""
    services = call.services
    if not (manager := await services.store.run(find_session, arguments.manager)):
        raise unknown_session_error(arguments.manager, await services.store.run(unended_sessions))
    limits = (await services.config.last_valid(manager.project)).limits

    def news(tx: Tx) -> ProjectProgress | None:
        snapshot = _snapshot(tx, manager.id, arguments, limits)
        return snapshot if snapshot["events"] or snapshot["quiet"] else None

    snapshot = None
    with anyio.move_on_after(arguments.timeout):
        snapshot = await services.wait(Topic.FEED, EVERYONE, news)
    snapshot = snapshot or await services.store.run(_snapshot, manager.id, arguments, limits)
    return {**snapshot, "warnings": services.holdups()}


def _snapshot(tx: Tx, manager_id: str, arguments: Progress, limits: Limits) -> ProjectProgress:
    manager = tx.get_one(Session, manager_id)
    if manager.role is not Role.MANAGER or not (project := manager.project):
        advice = 'Its Leads and their work are kept for the next: `herdsman run "GOAL"`.'
        raise HerdsmanError(Code.OFFLINE, f"{manager.name} is now a {manager.role.title()}. {advice}")
    status.check_not_suspended(tx, project)
    team, attention = team_of(tx, manager), needing_attention(tx, project)
    events = events_after(tx, arguments.since, (Event.project_id == project.id) | (Event.type == "hub.held_up"))
    snapshot: ProjectProgress = {
        "events": [event_row(event) for event in events],
        "sessions": [session_row(tx, session) for session in team],
        "approvals": [approvals.approval_row(approval) for approval in attention.requests],
        "quiet": not events and is_quiet(tx, project, team, limits),
    }
    if not snapshot["quiet"]:
        return snapshot
    began = min(arguments.began, goal_began(tx, manager))  # a `run` with no goal comes back to the last one
    of_the_goal = [item for item in attention.items if _is_of_goal(tx, item, manager, project, began)]
    return {
        **snapshot,
        "failures": [item for item in of_the_goal if item["kind"] in _FAILURES],
        "unfinished": [item for item in of_the_goal if item["kind"] in _UNFINISHED],
        "unanswered": [session_row(tx, agent) for agent in attention.unanswered],
        "concerns": attention.items,
        "answer": _last_answer(tx, manager),
        "goals": [
            goal_row(tx, goal)
            for goal in goals_of(tx, project.id, ~Goal.in_backlog, IS_UNFINISHED)
            if goal.is_held or (goal.summary and goal.reason)
        ],
        "assignments": [assignment_row(tx, work) for work in _work_since(tx, project, arguments.began)],
    }


def _is_of_goal(tx: Tx, item: AttentionItem, manager: Session, project: Project, began: float) -> bool:
    """Whether an item is about the Manager, or about work that was delegated or taken up again since `began`.

    A Lead's failure does not count if what it had committed was then merged.
    """
    if not (item["branch"] and (work := newest_assignment(tx, project, item["branch"]))):
        return item["session"] == manager.id
    told = (Message.receiver_id == work.lead_id, Message.gives_work, Message.kind.in_(_FROM_ABOVE))
    last_told = tx.scalar(select(func.max(Message.created)).where(*told)) or work.created
    asked = select(func.max(Integration.created)).where(Integration.assignment_id == work.id)
    last_asked = tx.scalar(asked) or work.created
    return max(last_told, last_asked) >= began and not (work.merged and last_asked > last_told)


def _last_answer(tx: Tx, manager: Session) -> str | None:
    answered = (Turn.session_id == manager.id, Turn.outcome == TurnOutcome.ANSWERED)
    return tx.scalar(select(Turn.text).where(*answered).order_by(Turn.id.desc()).limit(1))


def _work_since(tx: Tx, project: Project, began: float) -> Sequence[Assignment]:
    """Return the project's assignments, but for those that were retired before `began`."""
    of_this_run = Assignment.retired.is_(None) | (Assignment.retired >= began)
    return assignments(tx, Assignment.project_id == project.id, of_this_run)
