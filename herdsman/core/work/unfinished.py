"""Finds unfinished work that nothing will move on. `core/attention.py` shows it to the person.

Each kind is derived from the state as it is, so it does not matter what led there, and it goes once that is cured.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Row, exists, func, select
from sqlalchemy.orm import aliased

from herdsman.core.messaging.mailbox import work_exists
from herdsman.core.sessions.queries import last_turn
from herdsman.core.sessions.reports import received_since_last_result
from herdsman.core.work.lead_slots import barred_account
from herdsman.model.messages import Kind, ResultOutcome
from herdsman.model.roles import Role
from herdsman.model.states import (
    ApprovalState,
    AssignmentState,
    IntegrationOutcome,
    Lifecycle,
    PauseCause,
    TurnOutcome,
    WorktreeState,
)
from herdsman.store.tables import (
    HELD_GOALS,
    Approval,
    Assignment,
    Dependency,
    Goal,
    Integration,
    Message,
    Project,
    Session,
    Worktree,
)
from herdsman.store.transaction import Tx

_other_session, _other_message, _later_request = aliased(Session), aliased(Message), aliased(Integration)

# Conditions on a session.
_OWES_RESULT = Session.owed_result.is_not(None) | exists().where(
    received_since_last_result(Session.id), Message.gives_work, Message.kind != Kind.PROMPT
).correlate(Session)
_IS_ASLEEP = (Session.lifecycle == Lifecycle.LIVE) & ~(
    work_exists(Message.receiver_id == Session.id).correlate(Session)
    | Session.question_id.is_not(None)
    | exists().where(_other_session.owner_id == Session.id, _other_session.lifecycle != Lifecycle.ENDED)
)

# Conditions on an assignment.
# A goal of the backlog that nothing moves on gets stuck, and is then the one thing that waits for the person.
_IS_ON_ITS_OWN = (
    ~Assignment.goal.has(Goal.in_backlog | Goal.id.in_(HELD_GOALS))
    & Assignment.dropped.is_(None)
    & Assignment.reverts.is_(None)
)
_IS_UNMERGED = (Assignment.state != AssignmentState.RETIRED) & ~Assignment.merged & _IS_ON_ITS_OWN
_IS_BEING_SETTLED = (
    exists().where(Integration.assignment_id == Assignment.id, Integration.outcome.is_(None)).correlate(Assignment)
    | exists().where(Approval.assignment_id == Assignment.id, Approval.state == ApprovalState.PENDING)
    | Assignment.worktree.has(Worktree.state == WorktreeState.REMOVING)
)
_HAS_UNREAD_NEWS = work_exists(
    (Message.seat_id == Assignment.project_id)
    & ((Message.sender_id == Assignment.lead_id) | (Message.attributes["branch"].as_string() == Assignment.branch))
).correlate(Assignment)
# Its Lead has reported, and the Manager has read that and asked for nothing.
_IS_LEFT = (
    Assignment.lead.has(~_OWES_RESULT & (_IS_ASLEEP | (Session.lifecycle == Lifecycle.PAUSED)))
    & ~_IS_BEING_SETTLED
    & ~_HAS_UNREAD_NEWS
)

# The queries are built once, since `top` runs them at every change.
_SESSIONS = select(Session).where(Session.lifecycle != Lifecycle.ENDED).order_by(Session.id)
_WORK = select(Assignment).where(Assignment.state != AssignmentState.RETIRED).order_by(Assignment.id)
_MENDABLE = [IntegrationOutcome.STALE, *(each for each in IntegrationOutcome if each.is_for_the_lead)]
_FAILED_MERGES = (
    select(Integration)
    .join(Assignment)
    .where(
        _IS_UNMERGED,
        ~exists().where(_later_request.assignment_id == Assignment.id, _later_request.id > Integration.id),
        (Integration.outcome == IntegrationOutcome.BLOCKED) | (Integration.outcome.in_(_MENDABLE) & _IS_LEFT),
    )
    .order_by(Integration.id)
)
_LAST_RESULT = select(func.max(_other_message.id)).where(
    _other_message.sender_id == Assignment.lead_id, _other_message.kind == Kind.RESULT
)
_BLOCKED_RESULTS = (
    select(Assignment, Message)
    .join(Message, Message.id == _LAST_RESULT.correlate(Assignment).scalar_subquery())
    .where(_IS_UNMERGED, Message.attributes["outcome"].as_string() == ResultOutcome.BLOCKED, _IS_LEFT)
    .order_by(Assignment.id)
)
_UNMET = select(Dependency).join(Assignment).where(Assignment.state == AssignmentState.WAITING, _IS_ON_ITS_OWN)
_UNDER_WAY = _WORK.where(~_IS_LEFT, Assignment.dropped.is_(None))
_HELD_UP = _WORK.where(Assignment.state == AssignmentState.WAITING, Assignment.obstacle.is_not(None))
_INTERRUPTED = _SESSIONS.where(
    Session.owner_id.is_not(None) | Session.assignment.has(),
    Session.goal_id.is_(None) | Session.goal_id.not_in(HELD_GOALS),
    _IS_ASLEEP,
    _OWES_RESULT,
)
_IDLE_MANAGERS = _SESSIONS.where(
    Session.role == Role.MANAGER, _IS_ASLEEP, ~work_exists(Message.seat_id == Session.project_id)
)
_STOPPED = _SESSIONS.where(
    Session.pause_cause.in_([PauseCause.STOPPED, PauseCause.IN_TERMINAL]),
    Session.assignment.has(~_IS_BEING_SETTLED & Assignment.dropped.is_(None)),
    _OWES_RESULT,
)
_HAS_MANAGER = exists().where(
    Session.project_id == Assignment.project_id, Session.role == Role.MANAGER, Session.lifecycle != Lifecycle.ENDED
)
_UNATTENDED = _WORK.where(
    Assignment.project.has(Project.suspended) | (~_HAS_MANAGER & _IS_ON_ITS_OWN),
    ~Assignment.merged | work_exists(Message.seat_id.is_not(None) & (Message.sender_id == Assignment.lead_id)),
)


def interrupted_sessions(tx: Tx) -> list[Session]:
    """The sessions that no message will wake, though they owe a result or are Managers whose last turn was cut."""
    managers = tx.scalars(_IDLE_MANAGERS).all()
    cut = (each for each in managers if (turn := last_turn(tx, each)) and turn.outcome is TurnOutcome.CUT)
    return [*cut, *tx.scalars(_INTERRUPTED)]


def stopped_leads(tx: Tx) -> Sequence[Session]:
    """The assigned Leads that someone has paused before their result."""
    return tx.scalars(_STOPPED).all()


def failed_merges(tx: Tx) -> Sequence[Integration]:
    """The requests that ended badly, and whose branches nobody mends, has asked for again or has merged by hand."""
    return tx.scalars(_FAILED_MERGES).all()


def blocked_results(tx: Tx) -> Sequence[Row[Assignment, Message]]:
    """The work whose last result is `blocked`, and that its Manager has left so."""
    return tx.execute(_BLOCKED_RESULTS).all()


def stalled_dependencies(tx: Tx) -> list[Dependency]:
    """The dependencies on branches that nobody works on or is merging."""
    if not (unmet := tx.scalars(_UNMET).all()):
        return []
    under_way = {(each.project_id, each.branch) for each in tx.scalars(_UNDER_WAY)}
    return [each for each in unmet if (each.assignment.project_id, each.branch) not in under_way]


def held_up_work(tx: Tx) -> list[list[Assignment]]:
    """The waiting work that cannot start, in one list for each reason in a project. A limit lifts by itself."""
    by_reason = defaultdict(list)
    for work in tx.scalars(_HELD_UP):
        if not barred_account(tx, work):
            by_reason[work.project_id, work.obstacle].append(work)
    return list(by_reason.values())


def unattended_work(tx: Tx) -> list[list[Assignment]]:
    """The unfinished work of the projects that are paused or have no Manager, in one list for each."""
    by_project = defaultdict(list)
    for work in tx.scalars(_UNATTENDED):
        by_project[work.project_id].append(work)
    return list(by_project.values())
