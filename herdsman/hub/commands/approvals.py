"""Commands that list, approve and deny the requests that wait for the person."""

from herdsman.core import approvals, decisions
from herdsman.core.work.removal import wait_for_removal
from herdsman.hub.arguments import InFolder, NoArguments, Word
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.resolve import work_or_session_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import ApprovalList, ApprovalRow
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.tables import Approval, Assignment
from herdsman.store.transaction import Tx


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
    return await call.services.store.run(lambda tx: approvals.approval_row(decisions.require_pending(tx, approval_id)))


@command()
async def approve(call: CommandContext, arguments: OnApproval) -> ApprovalRow:
    """Approve a request. For a removal, return once the worktree is gone."""
    services, approval_id = call.services, await _request_named(call, arguments)
    if to_remove := await services.store.run(_work_to_remove, approval_id):
        (await services.config.read(to_remove.project)).check()  # or this would wait until the file is mended
    row = await services.store.run(decisions.decide, approval_id, ApprovalState.APPROVED, None)
    if to_remove:
        await wait_for_removal(services, to_remove.id)
    return row


@command()
async def deny(call: CommandContext, arguments: Deny) -> ApprovalRow:
    """Deny a request, and pass the reason on to whoever asked."""
    approval_id, reason = await _request_named(call, arguments), (arguments.reason or "").strip()
    return await call.services.store.run(decisions.decide, approval_id, ApprovalState.DENIED, reason or None)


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


def _work_to_remove(tx: Tx, approval_id: str) -> Assignment | None:
    approval = decisions.require_pending(tx, approval_id)
    return approval.assignment if approval.kind is ApprovalKind.REMOVE_WORKTREE else None
