"""Decides which work goes next under `limits.leads`, and which is better left waiting.

A Lead holds a slot from when a message calls for its turn until that turn is over, so it keeps it through retries. New
work and a Lead that is resumed after a pause wait for a slot. A message to an idle Lead does not, since the sender may
hold the last one while it waits for the answer. A Lead of the backlog holds none while it waits for a permission.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, exists, func, select

from herdsman.core.messaging import mailbox
from herdsman.core.sessions import budgets, run_state
from herdsman.core.work.queries import live_assignments
from herdsman.model.roles import Role
from herdsman.model.states import ApprovalKind, ApprovalState, AssignmentState, GoalState
from herdsman.settings.schema import Limits
from herdsman.store.tables import Approval, Assignment, Goal, Message, Project, Quota, Session
from herdsman.store.transaction import Tx


def takes_new_work(tx: Tx, project: Project, limits: Limits) -> bool:
    return not (project.suspended or budgets.project_overrun(tx, project, limits))


def lets_work_start(goal: Goal | None) -> bool:
    return not goal or (goal.state is GoalState.RUNNING and not goal.is_held)


def ready_to_start(tx: Tx, project_id: str) -> Sequence[Assignment]:
    """The waiting work that waits for no other branch and not for its goal, oldest first."""
    ready = (Assignment.state == AssignmentState.WAITING, ~Assignment.dependencies.any())
    waiting = live_assignments(tx, Assignment.project_id == project_id, *ready)
    return [each for each in waiting if each.worktree or lets_work_start(each.goal)]


def next_to_start(tx: Tx, project_id: str, limits: Limits, passed_over: Collection[str]) -> Assignment | None:
    """The assignment to start now: one whose start was cut short, or the oldest that is ready if there is room."""
    if not (waiting := [each for each in ready_to_start(tx, project_id) if each.id not in passed_over]):
        return None
    half_started = next((each for each in waiting if each.worktree), None)
    has_room = _count_at_work(tx, project_id) < limits.leads and takes_new_work(tx, waiting[0].project, limits)
    return half_started or (waiting[0] if has_room else None)


def queue_if_full(tx: Tx, session: Session, limits: Limits) -> None:
    """Have a Lead that was just resumed wait its turn, if the others take all slots."""
    if (work := session.assignment) and mailbox.has_work(tx, session):
        waits = _count_at_work(tx, work.project_id, Assignment.id != work.id) >= limits.leads
        run_state.wait_for_lead_slot(tx, session, waits=waits)


def grant_free_slots(tx: Tx, project_id: str, limits: Limits) -> None:
    """Let resumed Leads go on, oldest first, as far as there is room. They go before new work."""
    if queued := live_assignments(tx, Assignment.project_id == project_id, Assignment.awaits_slot.is_(True)):
        free = limits.leads - _count_at_work(tx, project_id, ~Assignment.awaits_slot)
        for work in queued[: max(free, 0)]:
            run_state.wait_for_lead_slot(tx, tx.get_one(Session, work.lead_id), waits=False)


def _count_at_work(tx: Tx, project_id: str, *conditions: ColumnElement[bool]) -> int:
    active = (Assignment.project_id == project_id, Assignment.state == AssignmentState.ACTIVE)
    asks = exists().where(Approval.session_id == Assignment.lead_id, Approval.state == ApprovalState.PENDING)
    waits_for_the_person = asks.where(Approval.kind == ApprovalKind.PERMISSION) & Assignment.goal.has(Goal.in_backlog)
    at_work = (*active, mailbox.work_exists(Message.receiver_id == Assignment.lead_id), ~waits_for_the_person)
    return tx.scalars(select(func.count(Assignment.id)).where(*at_work, *conditions)).one()


def leads_on_harness_of(assignment: Assignment) -> tuple[ColumnElement[bool], ...]:
    """The SQL conditions for the project's Leads that were given the same harness as this work."""
    return Session.project_id == assignment.project.id, Session.role == Role.LEAD, Session.harness == assignment.harness


def failing_harness(tx: Tx, assignment: Assignment, limits: Limits) -> str | None:
    """Say that a new Lead would fail as those before it did, if so. It takes the person or an answer to end that."""
    failed = budgets.failed_since_last_answer(tx, *leads_on_harness_of(assignment))
    if any(each.needs_login for each in failed):
        return "Its harness needs a login. Once the person has logged in, `herdsman resume` starts it."
    if sum(each.give_ups for each in failed) > limits.restarts:
        return "The Leads before it have failed, one after another. Once that is cured, `herdsman resume` starts it."
    return None


def barred_account(tx: Tx, assignment: Assignment) -> str | None:
    """Say that a new Lead would only wait for its account, as others with its harness and model do, if so."""
    alike = (*leads_on_harness_of(assignment), Session.model == assignment.model)
    return tx.scalar(select(Quota.reason).join(Session, Session.awaited_account == Quota.account).where(*alike))
