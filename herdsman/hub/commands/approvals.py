"""Commands that list, approve and deny the requests that wait for the person."""

from sqlalchemy import ColumnElement, select

from herdsman.core import approvals, decisions
from herdsman.core.goals import finishing
from herdsman.core.goals.rows import goal_row
from herdsman.core.goals.watch import refresh_work
from herdsman.core.integration.gates import review_of
from herdsman.core.services import Services
from herdsman.core.work.removal import wait_for_removal
from herdsman.hub.arguments import InFolder, NoArguments, Text, Word
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import require_location
from herdsman.hub.commands.resolve import work_or_session_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import ApprovalList, ApprovalRow, Decision
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.tables import Approval, Assignment, Goal, Integration, Project
from herdsman.store.transaction import Tx


class OnApproval(InFolder):
    id: Word


class Answer(OnApproval):
    text: Text


class Deny(OnApproval):
    reason: str | None = None


@command(name="approvals")
async def list_approvals(call: CommandContext, arguments: NoArguments) -> ApprovalList:
    """List the requests that wait for the person."""
    await _refresh_branches(call.services)
    return {
        "approvals": await call.services.store.run(lambda tx: list(map(approvals.approval_row, approvals.pending(tx))))
    }


@command(action="approve")
async def review(call: CommandContext, arguments: OnApproval) -> ApprovalRow:
    """Show the request that `approve` would say yes to."""
    await _refresh_branches(call.services)
    approval_id = await _request_named(call, arguments)
    return await call.services.store.run(lambda tx: approvals.approval_row(_to_approve(tx, approval_id)))


@command(name="approval", action="approvals")
async def show_approval(call: CommandContext, arguments: OnApproval) -> ApprovalRow:
    """Show one request, whether it still waits or not."""

    def look(tx: Tx) -> ApprovalRow:
        return approvals.approval_row(tx.get(Approval, arguments.id) or decisions.require_pending(tx, arguments.id))

    return await call.services.store.run(look)


@command(action="approvals")
async def approvable(call: CommandContext, arguments: InFolder) -> ApprovalList:
    """List what `approve --all` takes: a project's checked merges and goals, in the order in which they can land."""
    location = await require_location(call.require_folder())

    def look(tx: Tx) -> ApprovalList:
        of_project = Approval.assignment.has(Assignment.project.has(Project.git_dir == location.git_dir))
        passed = approvals.pending(tx, of_project, Approval.request.has(Integration.checked.is_(True)))
        checked = [each for each in passed if each.request and not _needs_a_look(tx, each.request)]
        goals = {each.goal_id: each for each in checked if each.kind is ApprovalKind.GOAL}
        ordered = [
            goals[goal.id] for goal in finishing.in_landing_order(tx, [tx.get_one(Goal, each) for each in goals])
        ]
        branches = [each for each in checked if each.kind is ApprovalKind.INTEGRATE]
        left = [each.id for each in passed if each not in (*branches, *ordered)]
        return {"approvals": list(map(approvals.approval_row, [*branches, *ordered])), "left_out": left}

    return await call.services.store.run(look)


@command()
async def answer(call: CommandContext, arguments: Answer) -> Decision:
    """Answer a question of a Manager's or a Chief's."""
    approval_id = await _request_named(call, arguments)
    return await call.services.store.run(decisions.decide, approval_id, ApprovalState.APPROVED, arguments.text)


@command()
async def approve(call: CommandContext, arguments: OnApproval) -> Decision:
    """Approve a request. For a removal, return once the worktree is gone. If its check has ended it, give `outcome`."""
    services, approval_id = call.services, await _request_named(call, arguments)
    if to_remove := await services.store.run(_work_to_remove, approval_id):
        (await services.config.read(to_remove.project)).check()  # or this would wait until the file is mended
    row = await services.store.run(decisions.decide, approval_id, ApprovalState.APPROVED, None)
    if to_remove:
        await wait_for_removal(services, to_remove.id)
    return row


@command()
async def deny(call: CommandContext, arguments: Deny) -> Decision:
    """Deny a request, and pass the reason on to whoever asked."""
    approval_id, reason = await _request_named(call, arguments), (arguments.reason or "").strip()
    return await call.services.store.run(decisions.decide, approval_id, ApprovalState.DENIED, reason or None)


def _needs_a_look(tx: Tx, request: Integration) -> bool:
    """Whether a request must be approved by name: for weaker tests, a failed review, or a check that is untrusted."""
    review = review_of(tx, request.id)
    return bool(request.weaker_tests or (review and review.passed is False) or not request.trusted)


async def _refresh_branches(services: Services) -> None:
    """Look at Git, so that no request is shown with an outdated word on its branch."""
    asked = select(Project).join(Assignment).join(Approval).where(Approval.state == ApprovalState.PENDING).distinct()
    for project in await services.store.run(lambda tx: tx.scalars(asked).all()):
        await refresh_work(services, project)


async def _request_named(call: CommandContext, arguments: OnApproval) -> str:
    """Return the ID of the request that is meant. A goal, a branch or a session stands for its only one."""
    store, name = call.services.store, arguments.id
    if await store.run(lambda tx: tx.get(Approval, name)):
        return name
    its_own: ColumnElement[bool]
    if goal := await store.run(lambda tx: tx.get(Goal, name)):
        its_own = (Approval.goal_id == name) & Approval.kind.in_(
            [ApprovalKind.GOAL, ApprovalKind.QUESTION, ApprovalKind.PLAN]
        )
    else:
        try:
            found = await work_or_session_named(call, name)
        except HerdsmanError as error:
            if error.code is Code.NOT_FOUND:
                return name  # for the error that lists the requests
            raise
        its_own = Approval.session_id == (found.lead_id if isinstance(found, Assignment) else found.id)
        if isinstance(found, Assignment):
            its_own |= Approval.assignment_id == found.id
    if len(waiting := await store.run(approvals.pending, its_own)) > 1:
        kinds = join_names(f"{each.id} ({each.kind})" for each in waiting)
        raise HerdsmanError(Code.CONFLICT, f"`{name}` has several requests. Name one of: {kinds}.")
    ended = None if waiting else await store.run(_ended_request, its_own)
    if goal and not (waiting or ended):
        why = f" ({reason})" if (reason := (await store.run(goal_row, goal))["reason"]) else ""
        raise HerdsmanError(Code.CONFLICT, f"{goal.id} is {goal.state}{why}, and has no request.")
    return waiting[0].id if waiting else ended or name


def _ended_request(tx: Tx, its_own: ColumnElement[bool]) -> str | None:
    """Find the latest of these requests, if its check has ended it."""
    latest = tx.scalar(select(Approval.id).where(its_own).order_by(Approval.id.desc()).limit(1))
    return latest if latest and decisions.ended_by_its_check(tx, latest) else None


def _to_approve(tx: Tx, approval_id: str) -> Approval:
    return decisions.ended_by_its_check(tx, approval_id) or decisions.require_pending(tx, approval_id)


def _work_to_remove(tx: Tx, approval_id: str) -> Assignment | None:
    approval = _to_approve(tx, approval_id)
    return approval.assignment if approval.kind is ApprovalKind.REMOVE_WORKTREE else None
