"""Carries out the person's answer to a request. Each `ApprovalKind` has its consequence here."""

from herdsman.core import approvals
from herdsman.core.integration.gates import on_integration_decided
from herdsman.core.messaging.inbound import on_message_decided
from herdsman.core.runner.permissions import on_permission_decided
from herdsman.core.work.plans import on_plan_decided
from herdsman.core.work.removal import on_removal_decided
from herdsman.model.api.commands import ApprovalRow
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.tables import Approval
from herdsman.store.transaction import Tx

_CONSEQUENCES = {
    ApprovalKind.INTEGRATE: on_integration_decided,
    ApprovalKind.MESSAGE: on_message_decided,
    ApprovalKind.PERMISSION: on_permission_decided,
    ApprovalKind.PLAN: on_plan_decided,
    ApprovalKind.REMOVE_WORKTREE: on_removal_decided,
}


def decide(tx: Tx, approval_id: str, state: ApprovalState, reason: str | None) -> ApprovalRow:
    """Approve or deny a pending request, and carry out what follows from that."""
    approval = require_pending(tx, approval_id)
    approvals.close(tx, approval, state, reason)
    _CONSEQUENCES[approval.kind](tx, approval)
    return approvals.approval_row(approval)


def require_pending(tx: Tx, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if approval and approval.state is ApprovalState.PENDING:
        return approval
    waiting = f"Waiting now: {join_names(each.id for each in approvals.pending(tx))}."
    if not approval:
        raise HerdsmanError(Code.NOT_FOUND, f"There is no request `{approval_id}`. {waiting}")
    why = f" ({approval.reason})" if approval.reason else ""
    raise HerdsmanError(Code.CONFLICT, f"{approval.id} is {approval.state} already{why}. {waiting}")
