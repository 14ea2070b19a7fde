"""A Manager's plan, which the person may want to approve before any Lead starts."""

from pydantic import Field
from sqlalchemy import ColumnElement

from herdsman import approvals
from herdsman.delivery import mailbox
from herdsman.door.arguments import Text
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.messages import Delivery, Kind, PlanOutcome
from herdsman.model.returns import PlanRequest
from herdsman.model.shapes import Shape
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.policy.requests import Delegating
from herdsman.settings.options import RunOptions
from herdsman.store.tables import Approval, Project, Session
from herdsman.store.transaction import Tx

_REQUIRED = (
    "The person wants to approve your plan before any Lead starts. Read the code, then call propose_plan with each "
    "task that you would delegate: its branch, what it changes, its order, and how it is tested. Name any open choice. "
    "Their answer comes as a `plan` message."
)


class ProposePlan(Shape):
    plan: Text = Field(description="The tasks that you would delegate")


@tool()
async def propose_plan(call: Call, arguments: ProposePlan) -> PlanRequest:
    """Ask the person to approve your plan, if you are told to. The answer comes as a `plan` message."""

    def ask(tx: Tx) -> Approval:
        manager, project = call.authorize(tx), tx.get_one(Project, call.project.id)
        summary = f"Start on this plan of {manager.name}'s.\n{arguments.plan}"
        if same := approvals.pending(tx, *_plans_of(project), Approval.summary == summary):
            return same[0]
        withdraw_plan(tx, project, "The Manager has a newer plan.")
        return approvals.ask(tx, ApprovalKind.PLAN, manager, summary)

    return {"status": "confirmation_required", "request_id": (await call.transact(ask)).id}


def on_plan_decided(tx: Tx, approval: Approval) -> None:
    project = tx.get_one(Project, approval.session.project_id)
    project.plan_approved = approval.state is ApprovalState.APPROVED
    if project.plan_approved:
        outcome, text = PlanOutcome.APPROVED, "The person has approved your plan. Delegate it as it stands."
    else:
        sequel = "Call propose_plan with one that meets that." if approval.reason else "Ask them what they want."
        outcome, text = PlanOutcome.DENIED, f"Your plan is not approved. {approvals.denial(approval)}\n{sequel}"
    mailbox.send(tx, project, Kind.PLAN, text, attributes={"outcome": outcome})


def withdraw_plan(tx: Tx, project: Project, reason: str) -> None:
    project.plan_approved = False
    for earlier in approvals.pending(tx, *_plans_of(project)):
        approvals.close(tx, earlier, ApprovalState.VOID, reason)


def call_for_plan(tx: Tx, manager: Session) -> None:
    """It rides with the goal."""
    mailbox.send(
        tx, manager, Kind.PLAN, _REQUIRED, delivery=Delivery.QUIET, attributes={"outcome": PlanOutcome.REQUIRED}
    )


def plan_context(project: Project) -> Delegating:
    return Delegating(plan=bool(RunOptions(**project.options).plan), plan_approved=project.plan_approved)


def _plans_of(project: Project) -> tuple[ColumnElement[bool], ...]:
    return Approval.kind == ApprovalKind.PLAN, Approval.session.has(Session.project_id == project.id)
