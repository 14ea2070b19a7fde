"""Says what waits for the person and whether a project is quiet.

`run`, `status`, `top`, `chat`, `report` and `notify` all read `needing_attention`, so they cannot disagree.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from herdsman.core import approvals, goal_state
from herdsman.core.integration.batch import in_queue_or_unchecked
from herdsman.core.integration.review import has_pending_review_step
from herdsman.core.messaging import mailbox
from herdsman.core.sessions import questions
from herdsman.core.sessions.hierarchy import is_below, owner_of
from herdsman.core.sessions.queries import last_turn, unended_sessions
from herdsman.core.sessions.status import BlockedOn, blocked_on
from herdsman.core.work import unfinished
from herdsman.core.work.lead_slots import lets_work_start, takes_new_work
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.scheduler import START_WORKER
from herdsman.model.api.commands import AttentionItem
from herdsman.model.errors import join_names
from herdsman.model.roles import Role
from herdsman.model.states import (
    ApprovalKind,
    AssignmentState,
    GoalState,
    IntegrationOutcome,
    Lifecycle,
    PauseCause,
    WorktreeState,
)
from herdsman.model.text import truncate
from herdsman.settings.schema import Limits
from herdsman.store.tables import (
    Approval,
    Assignment,
    Dependency,
    Goal,
    Holdup,
    Integration,
    Message,
    Project,
    PullRequest,
    Session,
)
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 2000
_TELL_MANAGER = "`herdsman chat` to tell the Manager what to do"
_ONCE_CURED = "`herdsman status` to see the work go on, once you have cured that. The hub keeps trying"
_UNFOLLOWED = (
    select(PullRequest)
    .join(Integration)
    .join(Assignment)
    .where(PullRequest.trouble.is_not(None), Assignment.state != AssignmentState.RETIRED)
)

_STUCK_GOALS = select(Goal).where(Goal.in_backlog, Goal.state == GoalState.STUCK).order_by(Goal.id)


class Attention(NamedTuple):
    """`items` is all that waits for the person. The other two give the rows behind its requests and questions."""

    items: list[AttentionItem]
    requests: list[Approval]
    unanswered: list[Session]  # the Agents that asked


def needing_attention(tx: Tx, project: Project | None = None) -> Attention:
    """List what waits for the person in a project, or in the whole hub.

    All unfinished work either moves on by itself, or is behind one of these items.
    """

    def in_scope(its_project: Project | None) -> bool:
        return not project or its_project is project

    requests = [each for each in approvals.pending(tx) if in_scope(_project_of(each))]
    asking = unended_sessions(tx, Session.nudges > 0)
    unanswered = [agent for agent in asking if questions.is_overlooked(agent) and in_scope(agent.project)]
    paused = unended_sessions(tx, Session.pause_cause.in_([PauseCause.FAILED, PauseCause.BUDGET]))
    stuck = tx.scalars(_STUCK_GOALS).all()
    # A goal that is over its budget stands for the Leads that this has paused.
    paused = [
        each
        for each in paused
        if each.pause_cause is PauseCause.FAILED or each.goal_id not in {goal.id for goal in stuck}
    ]
    items = [
        *map(_request_item, requests),
        *(_goal_item(tx, goal) for goal in stuck),
        *(_question_item(tx, agent) for agent in unanswered),
        *(_merge_item(tx, request) for request in unfinished.failed_merges(tx)),
        *(_unfollowed_item(tx, pull) for pull in tx.scalars(_UNFOLLOWED)),
        *map(_paused_item, paused),
        *map(_stopped_item, unfinished.stopped_leads(tx)),
        *(_interrupted_item(tx, session) for session in unfinished.interrupted_sessions(tx)),
        *(_stuck_item(tx, work, result) for work, result in unfinished.blocked_results(tx)),
        *(_dependency_item(tx, dependency) for dependency in unfinished.stalled_dependencies(tx)),
        *(_unattended_item(tx, works) for works in unfinished.unattended_work(tx)),
        *(_unstarted_item(tx, works) for works in unfinished.held_up_work(tx)),
        *(_holdup_item(holdup, session) for holdup, session in _holdups(tx)),
    ]
    here = [item for item in items if not project or item["project"] == str(project.root)]
    return Attention(here, requests, unanswered)


def team_of(tx: Tx, manager: Session) -> list[Session]:
    """Return a Manager, and then its project's assigned Leads, their Agents and the reviewers."""
    leads = [work.lead for work in live_assignments(tx, Assignment.project_id == manager.project_id) if work.lead]
    of_the_hub = unended_sessions(tx, Session.project_id == manager.project_id, Session.purpose.is_not(None))
    return [manager, *leads, *unended_sessions(tx, is_below(*leads)), *of_the_hub]


def is_quiet(tx: Tx, project: Project, team: Sequence[Session], limits: Limits) -> bool:
    """Whether nothing more will happen in a project unless the person acts."""
    # The worker of the goals is about to see to each of these.
    running = goal_state.goals_of(tx, project.id, Goal.state == GoalState.RUNNING)
    is_deferred = any(not goal.is_held and mailbox.about_goal(tx, goal, Message.deferred) for goal in running)
    has_removals = goal_state.goals_of(tx, project.id, Goal.state == GoalState.DONE, Goal.removals != [])
    is_busy = (shift := goal_state.current_shift(tx, project.id)) and shift.is_busy
    return not (is_deferred or has_removals or is_busy) and _is_quiet(tx, project, team, limits)


def is_goal_quiet(tx: Tx, project: Project, goal: Goal, limits: Limits) -> bool:
    """Whether nothing is under way for a goal, but for what its Manager may do."""
    team = [each for each in unended_sessions(tx, Session.goal_id == goal.id) if each.branch]
    return _is_quiet(tx, project, team, limits, Assignment.goal_id == goal.id)


def _is_quiet(tx: Tx, project: Project, team: Sequence[Session], limits: Limits, *of_work: ColumnElement[bool]) -> bool:
    work = live_assignments(tx, Assignment.project_id == project.id, *of_work)
    with_work = (each for each in team if each.lifecycle is Lifecycle.LIVE and mailbox.has_work(tx, each))
    awaited = {blocked_on(tx, session) for session in with_work}
    waiting = (each for each in work if each.state is AssignmentState.WAITING and lets_work_start(each.goal))
    ready = any(not (each.dependencies or each.obstacle) for each in waiting)
    needs_slot = BlockedOn.SLOT in awaited or (ready and takes_new_work(tx, project, limits))
    return not (
        awaited - {BlockedOn.PERMISSION, BlockedOn.SLOT}
        or (needs_slot and BlockedOn.PERMISSION not in awaited)  # a session that waits for the person frees no slot
        or any(each.worktree and each.worktree.state is WorktreeState.REMOVING for each in work)
        or tx.scalar(in_queue_or_unchecked(project.id).where(*of_work).limit(1))
        or has_pending_review_step(tx, project, *of_work)
    )


def _project_of(approval: Approval) -> Project | None:
    """Return the project of the work that a request is about, since the session that asked may have left it."""
    return (approval.assignment or approval.session).project


def _request_item(approval: Approval) -> AttentionItem:
    advice = f"`herdsman approve {approval.id}` or `herdsman deny {approval.id}`"
    if approval.kind is ApprovalKind.QUESTION:
        advice = f"`herdsman answer {approval.id} TEXT`"
    item = _item(approval.session, approval.id, approval.kind, approvals.current_summary(approval), advice)
    if work := approval.assignment:
        item["project"], item["branch"] = str(work.project.root), work.branch
    return {**item, "is_request": True}


def _goal_item(tx: Tx, goal: Goal) -> AttentionItem:
    project, reason = tx.get_one(Project, goal.project_id), truncate(goal.reason or "", _QUOTED_LENGTH)
    managers = select(Session.id).where(Session.project_id == project.id, Session.role == Role.MANAGER)
    return {
        "id": f"{goal.id}/{zlib.crc32(reason.encode()):x}",
        "kind": "stuck_goal",
        "is_request": False,
        "session": tx.scalar(managers.order_by(Session.id.desc()).limit(1)) or "",
        "project": str(project.root),
        "branch": goal.branch,
        "goal": goal.id,
        "summary": f"{goal.id} ({goal.title}) is stuck. {reason}",
        "advice": f"`herdsman edit {goal.id} [TEXT]` to have it tried again",
    }


def _question_item(tx: Tx, agent: Session) -> AttentionItem:
    owner, question = owner_of(tx, agent), questions.question_of(tx, agent)
    assert question
    summary = f"{owner.name} has not answered its Agent {agent.label}: {truncate(question.text, _QUOTED_LENGTH)}"
    return _item(owner, question.id, "question", summary, f"`herdsman say {owner.id} TEXT`")


def _merge_item(tx: Tx, request: Integration) -> AttentionItem:
    work, summary = request.assignment, truncate(request.ending, _QUOTED_LENGTH)
    if request.outcome is IntegrationOutcome.BLOCKED:
        advice = "`herdsman chat` to tell the Manager when that is cured"
        return _work_item(tx, work, request.id, IntegrationOutcome.BLOCKED, summary, advice)
    summary = f"{work.branch} is not merged, and nobody has asked again. {summary}"
    return _work_item(tx, work, request.id, "unmerged", summary, _TELL_MANAGER)


def _unfollowed_item(tx: Tx, pull: PullRequest) -> AttentionItem:
    summary = f"{pull.url} cannot be followed in full. {pull.trouble}"
    advice = "`gh auth status`. The hub goes on trying, and misses nothing"
    return _work_item(tx, pull.request.assignment, pull.id, "unfollowed", summary, advice)


def _paused_item(session: Session) -> AttentionItem:
    occurrence, summary = f"{session.id}/{session.generation}", f"{session.name} is paused. {session.pause_reason}"
    advice = f"`herdsman resume {session.id}`, once that is cured"
    return _item(session, occurrence, str(session.pause_cause), summary, advice)


def _stopped_item(lead: Session) -> AttentionItem:
    summary = f"{lead.name} is stopped, and has not reported. {lead.pause_reason or ''}".rstrip()
    advice = f"`herdsman resume {lead.id}`, or {_TELL_MANAGER}"
    if lead.pause_cause is PauseCause.IN_TERMINAL:
        advice = "that program's own command to quit"
    return _item(lead, f"{lead.id}/{lead.generation}/stopped", "stopped", summary, advice)


def _interrupted_item(tx: Tx, session: Session) -> AttentionItem:
    turn, summary = last_turn(tx, session), f"{session.name} was interrupted, and does nothing until it is told to."
    return _item(session, turn.id if turn else session.id, "interrupted", summary, f"`herdsman say {session.id} TEXT`")


def _stuck_item(tx: Tx, work: Assignment, result: Message) -> AttentionItem:
    summary = f"{work.branch} has had no answer to its report: {truncate(result.text, _QUOTED_LENGTH)}"
    return _work_item(tx, work, result.id, "stuck", summary, f"`herdsman say {work.lead_id} TEXT`")


def _dependency_item(tx: Tx, dependency: Dependency) -> AttentionItem:
    work, awaited = dependency.assignment, dependency.branch
    summary = f"{work.branch} waits for {awaited}, which nobody here works on or is merging into {work.target_ref}."
    return _work_item(tx, work, f"{work.id}/{awaited}", "dependency", summary, f"Git to merge it, or {_TELL_MANAGER}")


def _unattended_item(tx: Tx, works: list[Assignment]) -> AttentionItem:
    project, left = works[0].project, f"Unfinished: {join_names(work.branch for work in works)}."
    if project.suspended:
        kind, summary, advice = "paused", f"The project is paused. {left}", "`herdsman resume`"
    else:
        kind, summary, advice = "no_manager", f"The project has no Manager. {left}", '`herdsman run "GOAL"`'
    return _work_item(tx, works[-1], f"{project.id}/{kind}", kind, summary, advice)


def _unstarted_item(tx: Tx, works: list[Assignment]) -> AttentionItem:
    oldest, reason = works[0], truncate(works[0].obstacle or "", _QUOTED_LENGTH)
    summary = f"{join_names(work.branch for work in works)} cannot start. {reason}"
    return _work_item(tx, oldest, f"{oldest.id}/start", "held_up", summary, _ONCE_CURED)


def _holdups(tx: Tx) -> Iterable[tuple[Holdup, Session]]:
    """Return one holdup for each cause in a project, with a session that it concerns. Held work has its own item."""
    held = {(START_WORKER.name, work.project_id) for work in live_assignments(tx, Assignment.obstacle.is_not(None))}
    found: dict[tuple[str | None, str], tuple[Holdup, Session]] = {}
    for holdup in tx.scalars(select(Holdup).order_by(Holdup.created)):
        if (holdup.worker, holdup.key) not in held and (session := _session_behind(tx, holdup.key)):
            found.setdefault((session.project_id, holdup.reason), (holdup, session))
    return found.values()


def _session_behind(tx: Tx, key: str) -> Session | None:
    """Return the session with this ID, or the one that asked for this merge, this work or this project's last."""
    if request := tx.get(Integration, key):
        return tx.get(Session, request.requester_id)
    work = select(Assignment.delegator_id).where((Assignment.id == key) | (Assignment.project_id == key))
    return tx.get(Session, tx.scalar(work.order_by(Assignment.id.desc()).limit(1)) or key)


def _holdup_item(holdup: Holdup, session: Session) -> AttentionItem:
    cause = f"{session.project_id}/{zlib.crc32(holdup.reason.encode()):x}"  # the same whichever step shows it
    return _item(session, cause, "held_up", f"Work is held up. {holdup.reason}", _ONCE_CURED)


def _work_item(tx: Tx, work: Assignment, occurrence: str, kind: str, summary: str, advice: str) -> AttentionItem:
    """Make an item about an assignment. Its session is the Lead, or else the Manager that delegated the work."""
    item = _item(tx.get_one(Session, work.lead_id or work.delegator_id), occurrence, kind, summary, advice)
    return {**item, "project": str(work.project.root), "branch": work.branch}


def _item(session: Session, occurrence: str, kind: str, summary: str, advice: str) -> AttentionItem:
    return {
        "id": occurrence,
        "kind": kind,
        "is_request": False,
        "session": session.id,
        "project": str(session.project.root) if session.project else None,
        "branch": session.branch,
        "summary": summary,
        "advice": advice,
    }
