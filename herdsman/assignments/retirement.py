"""Ends an assignment, but only on proof that its worktree is gone, or when the person takes it over."""

from herdsman import approvals
from herdsman.assignments.lookup import retired_error, worktree_of
from herdsman.git.worktrees import Entry, find_entry
from herdsman.model.clock import now
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.states import ApprovalState, AssignmentState, WorktreeState
from herdsman.services import Services
from herdsman.sessions import lifecycle
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment
from herdsman.store.transaction import Tx


async def present_worktree(services: Services, assignment: Assignment) -> Entry:
    """Git's entry for the worktree. If it is verifiably gone, retire the assignment and raise."""
    if entry := await take_inventory(services, assignment):
        return entry
    await services.store.run(retire, assignment.id)
    raise retired_error(assignment)


async def take_inventory(services: Services, assignment: Assignment) -> Entry | None:
    """Git's entry for the worktree, or None if it is gone. Anything less than certain raises."""
    repository, path = services.repository(assignment.project), worktree_of(assignment).path
    entries = await repository.worktrees.entries()
    entry = find_entry(entries, path)
    exists = await services.workspace(assignment.project, path).exists()
    if entry and exists and not entry.prunable:
        return entry

    _, *linked = entries  # it cannot have become the primary checkout
    moved = next((each for each in linked if each.branch == assignment.branch), None)
    if exists:
        doubt = "its folder is there, but Git does not know it as a worktree. Try `git worktree repair`"
    elif entry and entry.locked:
        doubt = "its folder is missing, but it is locked. Bring the folder back, or run `git worktree unlock`"
    elif entry and not await services.workspace(assignment.project, path.parent).exists():
        doubt = f"all of {path.parent} is missing. Bring it back, or run `git worktree remove` on the worktree"
    elif moved and not entry:
        doubt = f"it is gone, but the branch is checked out in {moved.path}. Move that back, or leave the branch"
    else:
        await keep_last_head(services, assignment, entry.head if entry else None)
        if entry:  # its folder was deleted by hand, and Git still holds the branch for it
            await repository.worktrees.remove(path)
        return None
    raise HerdsmanError(Code.UNAVAILABLE, f"The work on {assignment.branch} is kept, as {path} is in doubt: {doubt}.")


async def keep_last_head(services: Services, assignment: Assignment, head: str | None) -> None:
    repository = services.repository(assignment.project)
    if head := (head and await repository.resolve(head)) or await repository.head_of(assignment.branch):
        # The ID comes first, or `a` and `a/b` could not both be kept.
        await repository.keep(f"refs/herdsman/retired/{assignment.id}/{assignment.branch}", head)


def retire(tx: Tx, assignment_id: str) -> None:
    assignment = tx.get_one(Assignment, assignment_id)
    if assignment.state is AssignmentState.RETIRED:
        return
    if assignment.worktree:
        assignment.worktree.state = WorktreeState.GONE
    if assignment.lead:
        lifecycle.end(tx, assignment.lead)
    _close(tx, assignment, "The worktree is gone.")


def release(tx: Tx, assignment: Assignment) -> None:
    """Let go of its worktree and its Lead, which both go on as they are."""
    worktree_of(assignment).state, assignment.lead = WorktreeState.RELEASED, None
    _close(tx, assignment, "The work was taken over.")


def _close(tx: Tx, assignment: Assignment, reason: str) -> None:
    assignment.state, assignment.retired = AssignmentState.RETIRED, now()
    for approval in approvals.pending_removals(tx, assignment):
        approvals.close(tx, approval, ApprovalState.VOID, reason)
    tx.record("work.retired", assignment.project, branch=assignment.branch)
    tx.wake(Topic.WORKTREE, assignment.id)
    tx.wake(Topic.SLOTS, assignment.project_id)
    tx.wake(Topic.MERGES, assignment.project_id)
