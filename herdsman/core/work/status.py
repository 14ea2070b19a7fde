"""An assignment's row, as tools and commands show it."""

from contextlib import suppress

import anyio
from sqlalchemy import bindparam, select

from herdsman.adapters.git.command import GitError
from herdsman.core import approvals
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions.hierarchy import agents_of
from herdsman.core.sessions.status import WAITS_FOR_LEAD_SLOT, suspension_reason
from herdsman.core.work.lead_slots import lets_work_start
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.targets import Target, describe_lost_target, head_of_target, is_merged, target_at
from herdsman.model.api.tools import AssignmentRow
from herdsman.model.errors import join_names
from herdsman.model.messages import Kind, ResultOutcome
from herdsman.model.states import (
    UNPLACED,
    AssignmentState,
    IntegrationOutcome,
    IntegrationState,
    Lifecycle,
    Stage,
    WorktreeState,
)
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Integration, Message, Project
from herdsman.store.transaction import Tx

_PATIENCE_SECONDS = 3
_LAST_REQUEST = (
    select(Integration).where(Integration.assignment_id == bindparam("work")).order_by(Integration.id.desc()).limit(1)
)
_LAST_RESULT = (
    select(Message)
    .where(Message.sender_id == bindparam("lead"), Message.kind == Kind.RESULT)
    .order_by(Message.id.desc())
    .limit(1)
)


def assignment_row(tx: Tx, assignment: Assignment) -> AssignmentRow:
    worktree, is_waiting = assignment.worktree, assignment.state is AssignmentState.WAITING
    is_cut = worktree and worktree.state is not WorktreeState.CUTTING and worktree.machine != UNPLACED
    return {
        "branch": assignment.branch,
        "project": str(assignment.project.root),
        "state": shown_state(assignment),
        "stage": _stage(tx, assignment),
        "reason": assignment.dropped or _reason_for_waiting(assignment),
        "task": assignment.task,
        "session": assignment.lead_id,
        "worktree": str(worktree.path) if worktree and is_cut else None,
        "machine": worktree.machine if worktree else None,
        "target": assignment.target,
        "after": [each.branch for each in assignment.dependencies] if is_waiting else [],
        "head": assignment.head,
        "merged": assignment.merged,
        "pull_request": assignment.pull_request,
        "goal": assignment.goal_id,
    }


def shown_state(assignment: Assignment) -> AssignmentState:
    """An assignment's state, with `herdsman pause` and a resumed Lead's wait for a slot taken into account."""
    if assignment.dropped and assignment.state is not AssignmentState.RETIRED:
        return AssignmentState.DROPPED
    if assignment.state is not AssignmentState.ACTIVE:
        return assignment.state
    if assignment.project.suspended:
        return AssignmentState.PAUSED
    return AssignmentState.WAITING if assignment.awaits_slot else AssignmentState.ACTIVE


def _stage(tx: Tx, work: Assignment) -> Stage | None:
    """Say where the work on a branch stands. None before it has started, and for what is over and left no trace."""
    if work.dropped or work.is_reverted:
        return Stage.REVERTED if work.is_reverted else Stage.DROPPED
    if work.state is AssignmentState.RETIRED or not work.lead:
        return Stage.MERGED if work.merged else None
    request = tx.scalar(_LAST_REQUEST, {"work": work.id})
    if request and not request.outcome:
        return _stage_of_request(request)
    if approvals.pending_permissions(tx, work.lead):
        return Stage.WAITING_FOR_YOU
    if work.lead.lifecycle is Lifecycle.LIVE and (mailbox.has_work(tx, work.lead) or agents_of(tx, work.lead)):
        return Stage.WORKING
    if work.merged:
        return Stage.MERGED
    return _stage_at_rest(request, tx.scalar(_LAST_RESULT, {"lead": work.lead_id}))


def _stage_of_request(request: Integration) -> Stage:
    if request.state is IntegrationState.REVIEWING:
        return Stage.IN_REVIEW
    is_asking = request.state is IntegrationState.ASKING and request.checked is not None
    return Stage.WAITING_FOR_YOU if is_asking else Stage.CHECKING


def _stage_at_rest(request: Integration | None, result: Message | None) -> Stage | None:
    """The stage of unmerged work whose Lead does nothing, by the later of its last request and its last result."""
    if request and not (result and result.created > request.created):
        return Stage.PULL_REQUEST if request.outcome is IntegrationOutcome.OPENED else Stage.BLOCKED
    if not result:
        return None
    return Stage.IN_REVIEW if result.attributes["outcome"] == ResultOutcome.DONE else Stage.BLOCKED


def _reason_for_waiting(assignment: Assignment) -> str | None:
    if shown_state(assignment) is not AssignmentState.WAITING:
        return None
    if awaited := [each.branch for each in assignment.dependencies]:
        return f"waits for the merge of {join_names(awaited)}"
    if assignment.project.suspended:
        return suspension_reason(assignment.project)
    if (goal := assignment.goal) and not lets_work_start(goal):
        return f"waits for its goal, {goal.id}, to go on"
    if assignment.state is AssignmentState.WAITING and assignment.worktree and not assignment.obstacle:
        return "its worktree is being made"
    return assignment.obstacle or WAITS_FOR_LEAD_SLOT


async def refresh_heads(services: Services, project: Project) -> list[str]:
    """Bring `head` and `merged` up to date, merges by hand included. If Git fails or hangs, the old ones stay.

    Return a warning for each target that is gone.
    """
    repository = services.workspaces.repository(project)
    started = (Assignment.project_id == project.id, Assignment.lead_id.is_not(None))
    if not (assignments := await services.store.run(live_assignments, *started)):
        return []
    warnings = []
    with suppress(GitError), anyio.move_on_after(_PATIENCE_SECONDS):
        heads = await repository.branches()
        targets: dict[str, Target] = {}
        for assignment in assignments:
            head, target_head = heads.get(assignment.branch), await head_of_target(services, assignment, heads)
            if not (target_head or assignment.merged):
                warnings.append(describe_lost_target(assignment))
            if not head or not target_head or (head, target_head) == (assignment.head, assignment.target_head):
                continue
            if assignment.target_ref not in targets:
                targets[assignment.target_ref] = await target_at(services, assignment, target_head)
            merged = await is_merged(services, assignment, head, targets[assignment.target_ref])
            await services.store.run(_note, assignment, head, target_head, merged)
    return warnings


def _note(tx: Tx, seen: Assignment, head: str, target_head: str, merged: bool) -> None:
    assignment = tx.get_one(Assignment, seen.id)
    if (assignment.head, assignment.target_head) == (seen.head, seen.target_head):  # else there is later news
        assignment.head, assignment.target_head, assignment.merged = head, target_head, merged
    if assignment.goal_id:
        tx.wake(Topic.GOALS, assignment.project_id)
