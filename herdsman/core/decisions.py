"""Carries out the person's answer to a request. Each `ApprovalKind` has its consequence here."""

from herdsman.core import approvals
from herdsman.core.goals.finishing import check_may_land, on_goal_decided
from herdsman.core.goals.questions import on_question_decided
from herdsman.core.integration.gates import on_integration_decided
from herdsman.core.messaging.inbound import on_message_decided
from herdsman.core.runner.permissions import on_permission_decided
from herdsman.core.work.plans import on_plan_decided
from herdsman.core.work.removal import on_removal_decided
from herdsman.model.api.commands import Decision
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.tables import Approval, Goal
from herdsman.store.transaction import Tx

_CONSEQUENCES = {
    ApprovalKind.GOAL: on_goal_decided,
    ApprovalKind.QUESTION: on_question_decided,
    ApprovalKind.INTEGRATE: on_integration_decided,
    ApprovalKind.MESSAGE: on_message_decided,
    ApprovalKind.PERMISSION: on_permission_decided,
    ApprovalKind.PLAN: on_plan_decided,
    ApprovalKind.REMOVE_WORKTREE: on_removal_decided,
}


def decide(tx: Tx, approval_id: str, state: ApprovalState, reason: str | None) -> Decision:
    """Approve or deny a pending request, and carry out what follows. For a question, `reason` is the answer."""
    is_yes = state is ApprovalState.APPROVED
    if is_yes and (ended := ended_by_its_check(tx, approval_id)):
        return {**approvals.approval_row(ended), "warnings": []}
    approval = require_pending(tx, approval_id)
    if is_yes and (approval.kind is ApprovalKind.QUESTION) != (reason is not None):
        command = f"approve {approval.id}" if reason else f"answer {approval.id} TEXT"
        raise HerdsmanError(
            Code.INVALID_ARGUMENT, f"{approval.id} is of the kind `{approval.kind}`. Use `herdsman {command}`."
        )
    if is_yes and approval.kind is ApprovalKind.GOAL:
        check_may_land(tx, approval)
    approvals.close(tx, approval, state, reason)
    _CONSEQUENCES[approval.kind](tx, approval)
    decision: Decision = {**approvals.approval_row(approval), "warnings": []}
    goal = tx.get(Goal, approval.goal_id) if approval.goal_id else None
    needs_a_turn = not is_yes or approval.kind in (ApprovalKind.QUESTION, ApprovalKind.PLAN)
    if goal and goal.is_held and needs_a_turn and approval.kind is not ApprovalKind.PERMISSION:
        decision["warnings"] = [f"That is kept, but no shift has {goal.id} now. `herdsman work` carries it on."]
    return decision


def ended_by_its_check(tx: Tx, approval_id: str) -> Approval | None:
    """Return an approval if its merge has conflicted or failed while it waited. The person cannot have known."""
    approval = tx.get(Approval, approval_id)
    outcome = approval and approval.state is ApprovalState.VOID and approval.request and approval.request.outcome
    return approval if outcome and outcome.is_for_the_lead else None


def require_pending(tx: Tx, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if approval and approval.state is ApprovalState.PENDING:
        return approval
    waiting = f"Waiting now: {join_names(each.id for each in approvals.pending(tx))}."
    if not approval:
        raise HerdsmanError(Code.NOT_FOUND, f"There is no request `{approval_id}`. {waiting}")
    why = f" ({approval.reason})" if approval.reason else ""
    raise HerdsmanError(Code.CONFLICT, f"{approval.id} is {approval.state} already{why}. {waiting}")
