"""The tool with which a Manager asks for a worktree's removal."""

from herdsman.core import approvals
from herdsman.core.sessions.lifecycle import check_not_in_terminal
from herdsman.core.work.queries import worktree_of
from herdsman.core.work.removal import begin_removal, check_removable, describe_removal, wait_for_removal
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.core.work.status import refresh_heads
from herdsman.hub.arguments import OnBranch
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import RemovalRequest
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.policy.requests import Removing
from herdsman.store.tables import Approval
from herdsman.store.transaction import Tx


@tool()
async def remove_worktree(call: ToolContext, arguments: OnBranch) -> RemovalRequest:
    """Ask to remove a branch's worktree and end its Lead. The branch stays. The person confirms, and the outcome
    comes as a `removal` message."""
    found = await call.services.store.run(call.work_under_way, arguments.branch)
    entry = await worktree_or_retire(call.services, found)
    ignored = await check_removable(call.services, found, entry)
    await refresh_heads(call.services, call.project)

    def request(tx: Tx) -> Approval | None:
        assignment = call.work_under_way(tx, arguments.branch)
        context = Removing(merged=assignment.merged, ignored_files=len(ignored))
        manager = call.authorize(tx, assignment, context)
        check_not_in_terminal(assignment.lead)
        if call.verdict_without_approval(assignment, context).allowed:
            begin_removal(tx, assignment, entry.head, ignored)
            return None

        for earlier in approvals.pending_removals(tx, assignment):
            if earlier.head == entry.head and set(ignored) <= set(earlier.ignored or ()):
                return earlier
            approvals.close(tx, earlier, ApprovalState.VOID, "The worktree has a new commit or new ignored files.")
        teardown = call.config.current.worktrees.teardown
        worktree_of(assignment).needs_teardown = bool(teardown)
        summary = describe_removal(assignment, ignored, teardown)
        approval = approvals.ask(tx, ApprovalKind.REMOVE_WORKTREE, manager, summary, assignment, entry.head)
        approval.ignored = ignored
        return approval

    if approval := await call.transact(request):
        return {"status": "confirmation_required", "request_id": approval.id}
    await wait_for_removal(call.services, found.id)
    return {"status": "removed"}
