"""Moves the target branch, without ever touching the person's uncommitted work."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.fast_forward import fast_forward
from herdsman.adapters.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, TransientError, join_names


@dataclass(frozen=True)
class TargetCheckout:
    """The checkout that has the target, as it was when last looked at."""

    checkout: Checkout
    operation: str | None
    uncommitted: list[str]

    @classmethod
    async def of(cls, repository: Repository, target: str) -> Self | None:
        if not (entry := await repository.worktrees.holder_of(target)):
            return None
        if entry.prunable:  # Git would answer for whatever repository is around it
            cure = "`git worktree repair` or `git worktree remove` cures that"
            raise HerdsmanError(Code.CONFLICT, f"{entry.path} has {target}, but is no worktree any more: {cure}.")
        checkout = Checkout(entry.path)
        return cls(checkout, await checkout.operation(), await checkout.uncommitted())

    async def check_clear(self, repository: Repository, old: str, new: str) -> None:
        """Raise if something of the person's is in the way of the changes between these commits."""
        if self.operation:
            raise HerdsmanError(Code.CONFLICT, f"A {self.operation} is under way in {self.checkout.path}.")
        if not self.uncommitted:
            return
        # Git itself would overwrite a deletion that is not staged, and staged files in a folder that becomes a file.
        files = set(map(PurePosixPath, await repository.differing_paths(old, new)))
        places = files.union(*(file.parents for file in files))
        uncommitted = map(PurePosixPath, self.uncommitted)
        if in_the_way := [str(path) for path in uncommitted if path in places or files.intersection(path.parents)]:
            message = f"{self.checkout.path} has uncommitted changes to: {join_names(in_the_way)}."
            raise HerdsmanError(Code.CONFLICT, message)


async def advance(repository: Repository, target: str, old: str, new: str) -> bool:
    """Move the target from `old` to `new`.

    Return False if it has moved meanwhile. Raises if something is in the way.
    """
    holder = await TargetCheckout.of(repository, target)
    if await repository.head_of(target) != old:
        return False
    if holder:
        await holder.check_clear(repository, old, new)
        if await holder.checkout.branch() != target:  # the person has moved, so look again
            return False
    failure = None
    try:
        if holder:  # moving the ref alone would make the person's next commit revert the merge
            await fast_forward(holder.checkout, old, new)
        else:
            await repository.move_branch(target, new, was=old)
    except GitError as error:
        failure = error
    try:
        head = await repository.head_of(target)
        has_landed = await repository.contains(head or old, new)
    except GitError as error:  # the request stays open, since either outcome might be untrue
        message = f"Git cannot say whether a merge has reached {target}. {error.message}"
        raise TransientError(Code.UNAVAILABLE, message) from error
    if failure and head == old:
        raise failure
    return has_landed
