"""The tool with which a Manager asks the person to approve its plan."""

from pydantic import Field

from herdsman.core import approvals
from herdsman.core.goal_state import find_goal
from herdsman.core.goals.choice import running_goals
from herdsman.core.work.plans import plan_context, plans_of, withdraw_plan
from herdsman.hub.arguments import Text, Word
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import PlanRequest
from herdsman.model.states import ApprovalKind
from herdsman.model.validation import StrictModel
from herdsman.store.tables import Approval, Goal, Project
from herdsman.store.transaction import Tx


class ProposePlan(StrictModel):
    plan: Text = Field(description="The tasks that you would delegate")
    goal: Word | None = None


@tool()
async def propose_plan(call: ToolContext, arguments: ProposePlan) -> PlanRequest:
    """Ask the person to approve your plan, if you are told to. The answer comes as a `plan` message."""

    def ask(tx: Tx) -> Approval:
        manager, project = call.authorize(tx), tx.get_one(Project, call.project.id)
        goal = find_goal(tx, project.id, arguments.goal) if arguments.goal else _goal_to_plan(tx, project)
        goal_id, summary = goal.id if goal else None, f"Start on this plan of {manager.name}'s.\n{arguments.plan}"
        if same := approvals.pending(
            tx, *plans_of(project), Approval.summary == summary, Approval.goal_id.is_not_distinct_from(goal_id)
        ):
            return same[0]
        withdraw_plan(tx, project, goal, "The Manager has a newer plan.")
        return approvals.ask(tx, ApprovalKind.PLAN, manager, summary, goal_id=goal_id)

    return {"status": "confirmation_required", "request_id": (await call.transact(ask)).id}


def _goal_to_plan(tx: Tx, project: Project) -> Goal | None:
    """The newest running goal that needs a plan, or else the newest that is running."""
    running = running_goals(tx, project.id)
    unplanned = [goal for goal in running if (context := plan_context(goal)).plan and not context.plan_approved]
    return next(reversed(unplanned or running), None)
