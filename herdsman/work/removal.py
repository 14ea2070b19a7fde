"""Asks for a worktree's removal, and takes the person's answer."""

from herdsman import approvals
from herdsman.assignments.lookup import lead_of, worktree_of
from herdsman.assignments.retirement import present_worktree
from herdsman.assignments.rows import refresh_heads
from herdsman.door.arguments import OnBranch
from herdsman.door.call import Call
from herdsman.door.declarations import Answer, tool
from herdsman.model.errors import listing
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.policy.questions import Removing
from herdsman.store.tables import Approval, Assignment
from herdsman.store.transaction import Tx
from herdsman.work.remover import begin_removal, check_removable, report_removal, wait_for_removal

_MOST_IGNORED_NAMED = 100


@tool()
async def remove_worktree(call: Call, arguments: OnBranch) -> Answer:
    """Ask to remove a branch's worktree and end its Lead. The branch stays. The person confirms, and the outcome
    comes as a `removal` message."""

    def find(tx: Tx) -> Assignment:
        assignment = call.assignment(tx, arguments.branch)
        lead_of(assignment)
        return assignment

    found = await call.store.run(find)
    entry = await present_worktree(call.services, found)
    ignored = await check_removable(found, entry)
    await refresh_heads(call.services, call.project)

    def request(tx: Tx) -> Approval | None:
        assignment = find(tx)
        context = Removing(merged=assignment.merged, ignored_files=len(ignored))
        manager = call.authorize(tx, assignment, context)
        if call.unasked(assignment, context).allowed:
            begin_removal(tx, assignment, entry.head)
            return None

        summary = _summary(assignment, ignored)
        about_it = (Approval.assignment_id == assignment.id, Approval.kind == ApprovalKind.REMOVE_WORKTREE)
        for earlier in approvals.pending(tx, *about_it):
            if earlier.head == entry.head:
                earlier.summary = summary
                return earlier
            approvals.close(tx, earlier, ApprovalState.VOID, "The branch has a new commit.")
        return approvals.ask(tx, ApprovalKind.REMOVE_WORKTREE, manager, summary, assignment, entry.head)

    if approval := await call.store.run(request):
        return {"status": "confirmation_required", "request_id": approval.id}
    await wait_for_removal(call.services, found.id)
    return {"status": "removed"}


def on_removal_decided(tx: Tx, approval: Approval) -> None:
    assert approval.assignment
    if approval.state is ApprovalState.APPROVED:
        begin_removal(tx, approval.assignment, approval.head)
    else:
        report_removal(tx, approval.assignment, "denied", f"{approvals.denial(approval)} The worktree stays.")


def _summary(assignment: Assignment, ignored: list[str]) -> str:
    merged = "merged" if assignment.merged else "NOT merged"
    lines = [
        f"Remove the worktree of {assignment.branch} ({merged} into {assignment.target}). The branch stays.",
        f"Folder: {worktree_of(assignment).path}",
    ]
    if ignored:
        lines.append(f"Ignored files that go with it: {listing(ignored, _MOST_IGNORED_NAMED)}")
    return "\n".join(lines)
