"""The person's answers to what waits for them."""

from herdsman import approvals as questions
from herdsman.door.arguments import NoArguments, Word
from herdsman.door.declarations import Answer, command
from herdsman.integration.requests import on_integration_decided
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.shapes import Shape
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.services import Services
from herdsman.store.tables import Approval
from herdsman.store.transaction import Tx
from herdsman.turns.permissions import on_permission_decided
from herdsman.work.removal import on_removal_decided
from herdsman.work.remover import wait_for_removal

_CONSEQUENCES = {
    ApprovalKind.INTEGRATE: on_integration_decided,
    ApprovalKind.REMOVE_WORKTREE: on_removal_decided,
    ApprovalKind.PERMISSION: on_permission_decided,
}


class OnApproval(Shape):
    id: Word


class Deny(OnApproval):
    reason: str | None = None


@command()
async def approvals(services: Services, arguments: NoArguments) -> Answer:
    return {"approvals": await services.store.run(lambda tx: list(map(questions.approval_row, questions.pending(tx))))}


@command(action="approve")
async def review(services: Services, arguments: OnApproval) -> Answer:
    """What `approve` would say yes to."""
    return await services.store.run(lambda tx: questions.approval_row(_pending(tx, arguments.id)))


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
    questions.close(tx, approval, state, reason)
    _CONSEQUENCES[approval.kind](tx, approval)
    return approval, questions.approval_row(approval)


def _pending(tx: Tx, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if approval and approval.state is ApprovalState.PENDING:
        return approval
    waiting = f"Waiting now: {listing(each.id for each in questions.pending(tx))}."
    if not approval:
        raise HerdsmanError(Code.NOT_FOUND, f"There is no request `{approval_id}`. {waiting}")
    why = f" ({approval.reason})" if approval.reason else ""
    raise HerdsmanError(Code.CONFLICT, f"{approval.id} is {approval.state} already{why}. {waiting}")
