"""Whether the target has a branch's work, be it through the queue or by hand."""

from contextlib import suppress

from herdsman.assignments.targets import Target
from herdsman.git.command import GitError
from herdsman.git.repository import Repository
from herdsman.model.states import AssignmentState
from herdsman.services import Services
from herdsman.store.tables import Assignment, Worktree


async def is_in_target(repository: Repository, head: str, target: Target) -> bool:
    baseline = await target.baseline_for(repository, head)
    return await repository.contains(baseline, head) or await _was_copied(repository, head, baseline)


async def is_merged(services: Services, assignment: Assignment, head: str, target: Target) -> bool:
    """A branch that has only followed the target is in it too. So a commit of its own must be known."""
    repository = services.repository(assignment.project)
    if not (worktree := assignment.worktree):  # once it is called off, the branch is the person's own
        return assignment.state is AssignmentState.RETIRED and await is_in_target(repository, head, target)
    if await _still_merged(repository, head, target, assignment):
        return True
    baseline = await target.baseline_for(repository, head)
    if await repository.contains(baseline, head):
        return await _has_own_commit(repository, head, assignment.branch, worktree)
    await services.store.run(lambda tx: note_unmerged(tx.get_one(Worktree, assignment.id), head))
    return (head != worktree.start or head == worktree.own_head) and await _was_copied(repository, head, baseline)


def note_unmerged(worktree: Worktree, head: str) -> None:
    """The target lacks this head."""
    if head != worktree.start:
        worktree.own_head = head


async def _still_merged(repository: Repository, head: str, target: Target, assignment: Assignment) -> bool:
    """A squash by hand cannot be seen any more once the same lines have changed again."""
    if not assignment.merged or assignment.head != head or not assignment.target_head:
        return False
    return await repository.contains(target.head, assignment.target_head)


async def _has_own_commit(repository: Repository, head: str, branch: str, worktree: Worktree) -> bool:
    if worktree.own_head and await repository.contains(head, worktree.own_head):
        return True
    # It may have been merged before the hub ever looked.
    commits = await repository.holding(head, await repository.committed_to(branch))
    return bool(commits and await repository.lacking(worktree.start, commits))


async def _was_copied(repository: Repository, head: str, baseline: str) -> bool:
    """As by a squash, a rebase or a cherry-pick: it has changes, and merging them would change nothing."""
    with suppress(GitError):  # they have no history in common
        merge = await repository.merge(baseline, head)
        if not merge.conflicts and merge.tree == await repository.tree_of(baseline):
            return bool(await repository.changed_paths(baseline, head))
    return False
