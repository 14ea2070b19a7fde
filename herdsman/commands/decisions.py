"""The person's answers to what waits for them."""

from herdsman import approvals
from herdsman.door.arguments import NoArguments, Word
from herdsman.door.declarations import command
from herdsman.integration.requests import on_integration_decided
from herdsman.model.answers import Answer
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.shapes import Shape
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.services import Services
from herdsman.sessions.holds import on_message_decided
from herdsman.store.tables import Approval
from herdsman.store.transaction import Tx
from herdsman.work.removal_requests import on_removal_decided
from herdsman.work.removal_worker import wait_for_removal

# A permission has none: the turn that asked is waiting for the answer itself.
_CONSEQUENCES = {
    ApprovalKind.INTEGRATE: on_integration_decided,
    ApprovalKind.MESSAGE: on_message_decided,
    ApprovalKind.REMOVE_WORKTREE: on_removal_decided,
}


class OnApproval(Shape):
    id: Word


class Deny(OnApproval):
    reason: str | None = None


@command(name="approvals")
async def list_approvals(services: Services, arguments: NoArguments) -> Answer:
    return {"approvals": await services.store.run(lambda tx: list(map(approvals.approval_row, approvals.pending(tx))))}


@command(action="approve")
async def review(services: Services, arguments: OnApproval) -> Answer:
    """What `approve` would say yes to."""
    return await services.store.run(lambda tx: approvals.approval_row(_pending(tx, arguments.id)))


@command()
async def approve(services: Services, arguments: OnApproval) -> Answer:
    approval, row = await services.store.run(_decide, arguments.id, ApprovalState.APPROVED, None)
    if approval.kind is ApprovalKind.REMOVE_WORKTREE and approval.assignment_id:
        await wait_for_removal(services, approval.assignment_id)
    return row


@command()
async def deny(services: Services, arguments: Deny) -> Answer:
    _, row = await services.store.run(_decide, arguments.id, ApprovalState.DENIED, arguments.reason)
    return row


def _decide(tx: Tx, approval_id: str, state: ApprovalState, reason: str | None) -> tuple[Approval, Answer]:
    approval = _pending(tx, approval_id)
    approvals.close(tx, approval, state, reason)
    if consequence := _CONSEQUENCES.get(approval.kind):
        consequence(tx, approval)
    return approval, approvals.approval_row(approval)


def _pending(tx: Tx, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if approval and approval.state is ApprovalState.PENDING:
        return approval
    waiting = f"Waiting now: {listing(each.id for each in approvals.pending(tx))}."
    if not approval:
        raise HerdsmanError(Code.NOT_FOUND, f"There is no request `{approval_id}`. {waiting}")
    why = f" ({approval.reason})" if approval.reason else ""
    raise HerdsmanError(Code.CONFLICT, f"{approval.id} is {approval.state} already{why}. {waiting}")
