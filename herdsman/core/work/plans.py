"""A Manager's plan, which the person may want to approve before any Lead starts."""

from sqlalchemy import ColumnElement

from herdsman.core import approvals
from herdsman.core.messaging import mailbox
from herdsman.model.messages import Delivery, Kind, PlanOutcome
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.policy.requests import Delegating
from herdsman.settings.options import RunOptions
from herdsman.store.tables import Approval, Goal, Project, Session
from herdsman.store.transaction import Tx

_REQUIRED = (
    "The person wants to approve your plan before any Lead starts. Read the code, then call propose_plan with each "
    "task that you would delegate: its branch, what it changes, its order, and how it is tested. Name any open choice. "
    "Their answer comes as a `plan` message."
)


def on_plan_decided(tx: Tx, approval: Approval) -> None:
    project = tx.get_one(Project, approval.session.project_id)
    project.plan_approved = approval.state is ApprovalState.APPROVED
    if approval.goal_id:
        tx.get_one(Goal, approval.goal_id).plan_approved = project.plan_approved
    if project.plan_approved:
        outcome, text = PlanOutcome.APPROVED, "The person has approved your plan. Delegate it as it stands."
    else:
        sequel = "Call propose_plan with one that meets that." if approval.reason else "Ask them what they want."
        outcome, text = PlanOutcome.DENIED, f"Your plan is not approved. {approvals.denial(approval)}\n{sequel}"
    mailbox.send(tx, project, Kind.PLAN, text, attributes={"outcome": outcome}, goal_id=approval.goal_id)


def withdraw_plan(tx: Tx, project: Project, goal: Goal | None, reason: str) -> None:
    """Void the plan of a goal, or of the work that has none, whether it is approved or still waits."""
    project.plan_approved = False
    if goal:
        goal.plan_approved = False
    for earlier in approvals.pending(tx, *plans_of(project), Approval.goal_id.is_not_distinct_from(goal and goal.id)):
        approvals.close(tx, earlier, ApprovalState.VOID, reason)


def require_plan(tx: Tx, manager: Session, goal: Goal) -> None:
    """Tell the Manager that a plan is required. The message is quiet, so it arrives in the goal's turn."""
    attributes = {"outcome": PlanOutcome.REQUIRED}
    mailbox.send(tx, manager, Kind.PLAN, _REQUIRED, delivery=Delivery.QUIET, attributes=attributes, goal_id=goal.id)


def plan_context(planned: Goal | Project) -> Delegating:
    return Delegating(plan=bool(RunOptions(**planned.options).plan), plan_approved=planned.plan_approved)


def plans_of(project: Project) -> tuple[ColumnElement[bool], ...]:
    """The SQL conditions for the approvals that are a project's plans."""
    return Approval.kind == ApprovalKind.PLAN, Approval.session.has(Session.project_id == project.id)
