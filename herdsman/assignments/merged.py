"""Whether the target has a branch's work, be it through the queue or by hand."""

from contextlib import suppress

from herdsman.assignments.targets import Target
from herdsman.git.command import GitError
from herdsman.git.repository import Repository
from herdsman.store.tables import Assignment


async def is_merged(repository: Repository, head: str, target: Target, assignment: Assignment | None) -> bool:
    """With no `assignment`, the branch is the person's own, and nobody is known to owe it a commit."""
    if assignment and await _still_merged(repository, head, target, assignment):
        return True
    if assignment and not await _has_work(repository, head, assignment):
        return False
    return await repository.contains(target.baseline, head) or await _was_copied(repository, head, target)


async def _still_merged(repository: Repository, head: str, target: Target, assignment: Assignment) -> bool:
    """A squash by hand cannot be seen any more once the same lines have changed again."""
    if not assignment.merged or assignment.head != head or not assignment.target_head:
        return False
    return await repository.contains(target.head, assignment.target_head)


async def _has_work(repository: Repository, head: str, assignment: Assignment) -> bool:
    """A branch that has only followed the target is in its history too."""
    if not (worktree := assignment.worktree):
        return False
    return worktree.brought_work or (head != worktree.start and await repository.was_committed_to(assignment.branch))


async def _was_copied(repository: Repository, head: str, target: Target) -> bool:
    """As by a squash, a rebase or a cherry-pick: it has changes, and merging them would change nothing."""
    with suppress(GitError):  # they have no history in common
        merge = await repository.merge(target.baseline, head)
        if not merge.conflicts and merge.tree == await repository.tree_of(target.head):
            return bool(await repository.changed_paths(target.baseline, head))
    return False
