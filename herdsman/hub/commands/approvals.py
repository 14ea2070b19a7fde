"""Commands that list, approve and deny the requests that wait for the person."""

from herdsman.core import approvals
from herdsman.core.integration.gates import on_integration_decided
from herdsman.core.messaging.inbound import on_message_decided
from herdsman.core.runner.permissions import on_permission_decided
from herdsman.core.work.plans import on_plan_decided
from herdsman.core.work.removal import on_removal_decided, wait_for_removal
from herdsman.hub.arguments import InFolder, NoArguments, Word
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.resolve import work_or_session_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import ApprovalList, ApprovalRow
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.tables import Approval, Assignment
from herdsman.store.transaction import Tx

_CONSEQUENCES = {
    ApprovalKind.INTEGRATE: on_integration_decided,
    ApprovalKind.MESSAGE: on_message_decided,
    ApprovalKind.PERMISSION: on_permission_decided,
    ApprovalKind.PLAN: on_plan_decided,
    ApprovalKind.REMOVE_WORKTREE: on_removal_decided,
}


class OnApproval(InFolder):
    id: Word


class Deny(OnApproval):
    reason: str | None = None


@command(name="approvals")
async def list_approvals(call: CommandContext, arguments: NoArguments) -> ApprovalList:
    """List the requests that wait for the person."""
    return {
        "approvals": await call.services.store.run(lambda tx: list(map(approvals.approval_row, approvals.pending(tx))))
    }


@command(action="approve")
async def review(call: CommandContext, arguments: OnApproval) -> ApprovalRow:
    """Show the request that `approve` would say yes to."""
    approval_id = await _request_named(call, arguments)
    return await call.services.store.run(lambda tx: approvals.approval_row(_pending(tx, approval_id)))


@command()
async def approve(call: CommandContext, arguments: OnApproval) -> ApprovalRow:
    """Approve a request. For a removal, return once the worktree is gone."""
    approval_id = await _request_named(call, arguments)
    approval, row = await call.services.store.run(_decide, approval_id, ApprovalState.APPROVED, None)
    if approval.kind is ApprovalKind.REMOVE_WORKTREE and approval.assignment_id:
        await wait_for_removal(call.services, approval.assignment_id)
    return row


@command()
async def deny(call: CommandContext, arguments: Deny) -> ApprovalRow:
    """Deny a request, and pass the reason on to whoever asked."""
    approval_id, reason = await _request_named(call, arguments), (arguments.reason or "").strip()
    _, row = await call.services.store.run(_decide, approval_id, ApprovalState.DENIED, reason or None)
    return row


async def _request_named(call: CommandContext, arguments: OnApproval) -> str:
    """Return the ID of the request that is meant. A branch or a session stands for its request, if it has one only."""
    if await call.services.store.run(lambda tx: tx.get(Approval, arguments.id)):
        return arguments.id
    try:
        found = await work_or_session_named(call, arguments.id)
    except HerdsmanError as error:
        if error.code is Code.NOT_FOUND:
            return arguments.id  # for the error that lists the requests
        raise
    its_own = Approval.session_id == (found.lead_id if isinstance(found, Assignment) else found.id)
    if isinstance(found, Assignment):
        its_own |= Approval.assignment_id == found.id
    if len(waiting := await call.services.store.run(approvals.pending, its_own)) > 1:
        kinds = join_names(f"{each.id} ({each.kind})" for each in waiting)
        raise HerdsmanError(Code.CONFLICT, f"`{arguments.id}` has several requests. Name one of: {kinds}.")
    return waiting[0].id if waiting else arguments.id


def _decide(tx: Tx, approval_id: str, state: ApprovalState, reason: str | None) -> tuple[Approval, ApprovalRow]:
    approval = _pending(tx, approval_id)
    approvals.close(tx, approval, state, reason)
    _CONSEQUENCES[approval.kind](tx, approval)
    return approval, approvals.approval_row(approval)


def _pending(tx: Tx, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if approval and approval.state is ApprovalState.PENDING:
        return approval
    waiting = f"Waiting now: {join_names(each.id for each in approvals.pending(tx))}."
    if not approval:
        raise HerdsmanError(Code.NOT_FOUND, f"There is no request `{approval_id}`. {waiting}")
    why = f" ({approval.reason})" if approval.reason else ""
    raise HerdsmanError(Code.CONFLICT, f"{approval.id} is {approval.state} already{why}. {waiting}")
