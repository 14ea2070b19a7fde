"""The tool with which a Manager asks the person to approve its plan."""

from pydantic import Field

from herdsman.core import approvals
from herdsman.core.work.plans import plans_of, withdraw_plan
from herdsman.hub.arguments import Text
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import PlanRequest
from herdsman.model.states import ApprovalKind
from herdsman.model.validation import StrictModel
from herdsman.store.tables import Approval, Project
from herdsman.store.transaction import Tx


class ProposePlan(StrictModel):
    plan: Text = Field(description="The tasks that you would delegate")


@tool()
async def propose_plan(call: ToolContext, arguments: ProposePlan) -> PlanRequest:
    """Ask the person to approve your plan, if you are told to. The answer comes as a `plan` message."""

    def ask(tx: Tx) -> Approval:
        manager, project = call.authorize(tx), tx.get_one(Project, call.project.id)
        summary = f"Start on this plan of {manager.name}'s.\n{arguments.plan}"
        if same := approvals.pending(tx, *plans_of(project), Approval.summary == summary):
            return same[0]
        withdraw_plan(tx, project, "The Manager has a newer plan.")
        return approvals.ask(tx, ApprovalKind.PLAN, manager, summary)

    return {"status": "confirmation_required", "request_id": (await call.transact(ask)).id}
