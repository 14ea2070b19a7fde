"""Asks for a worktree's removal, and takes the person's answer."""

from herdsman import approvals
from herdsman.assignments.lookup import worktree_of
from herdsman.assignments.retirement import present_worktree
from herdsman.assignments.rows import refresh_heads
from herdsman.door.arguments import OnBranch
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import listing
from herdsman.model.returns import RemovalRequest
from herdsman.model.states import ApprovalKind, ApprovalState, RemovalOutcome
from herdsman.policy.requests import Removing
from herdsman.sessions.denials import pass_on_reason
from herdsman.sessions.loans import check_not_in_terminal
from herdsman.store.tables import Approval, Assignment
from herdsman.store.transaction import Tx
from herdsman.work.removal_worker import begin_removal, check_removable, report_removal, wait_for_removal

_MOST_IGNORED_NAMED = 100


@tool()
async def remove_worktree(call: Call, arguments: OnBranch) -> RemovalRequest:
    """Ask to remove a branch's worktree and end its Lead. The branch stays. The person confirms, and the outcome
    comes as a `removal` message."""
    found = await call.services.store.run(call.work_under_way, arguments.branch)
    entry = await present_worktree(call.services, found)
    ignored = await check_removable(call.services, found, entry)
    await refresh_heads(call.services, call.project)

    def request(tx: Tx) -> Approval | None:
        assignment = call.work_under_way(tx, arguments.branch)
        context = Removing(merged=assignment.merged, ignored_files=len(ignored))
        manager = call.authorize(tx, assignment, context)
        check_not_in_terminal(assignment.lead)
        if call.unasked(assignment, context).allowed:
            begin_removal(tx, assignment, entry.head, ignored)
            return None

        for earlier in approvals.pending_removals(tx, assignment):
            if earlier.head == entry.head and set(ignored) <= set(earlier.ignored or ()):
                return earlier
            approvals.close(tx, earlier, ApprovalState.VOID, "The worktree has a new commit or new ignored files.")
        teardown = call.rulebook.settings.worktrees.teardown
        worktree_of(assignment).needs_teardown = bool(teardown)
        summary = describe_removal(assignment, ignored, teardown)
        approval = approvals.ask(tx, ApprovalKind.REMOVE_WORKTREE, manager, summary, assignment, entry.head)
        approval.ignored = ignored
        return approval

    if approval := await call.transact(request):
        return {"status": "confirmation_required", "request_id": approval.id}
    await wait_for_removal(call.services, found.id)
    return {"status": "removed"}


def on_removal_decided(tx: Tx, approval: Approval) -> None:
    assert approval.assignment
    if approval.state is ApprovalState.APPROVED:
        begin_removal(tx, approval.assignment, approval.head, approval.ignored or [])
    else:
        pass_on_reason(tx, approval, approval.assignment.lead, "the removal of your worktree", wakes=False)
        report_removal(
            tx, approval.assignment, RemovalOutcome.DENIED, f"The worktree stays. {approvals.denial(approval)}"
        )


def describe_removal(assignment: Assignment, ignored: list[str], teardown: str | None) -> str:
    worktree, merged = worktree_of(assignment), "merged" if assignment.merged else "NOT merged"
    lines = [
        f"Remove the worktree of {assignment.branch} ({merged} into {assignment.upstream}). The branch stays.",
        f"Folder: {worktree.path}{f', on {worktree.machine}' if worktree.machine else ''}",
        *(f"An earlier copy stays, with whatever was never saved: {place}" for place in worktree.left_behind or ()),
    ]
    if ignored:
        lines.append(f"Ignored files that go with it: {listing(ignored, _MOST_IGNORED_NAMED)}")
    if teardown:
        lines.append(f"Teardown, which runs there first: {teardown}")
    return "\n".join(lines)
