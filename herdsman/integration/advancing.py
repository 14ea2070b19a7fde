"""Moves the target branch, without ever touching the person's uncommitted work."""

from pathlib import PurePosixPath

from herdsman.git.checkout import Checkout
from herdsman.git.command import GitError
from herdsman.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, listing


async def advance(repository: Repository, target: str, old: str, new: str) -> bool:
    """Return False if the target is no longer at `old`. Raise if something is in the way."""
    holder = await repository.worktrees.holder_of(target)
    if await repository.head_of(target) != old:
        return False
    try:
        if holder:  # moving the ref alone would make the person's next commit revert the merge
            await _fast_forward(repository, Checkout(holder.path), target, old, new)
        else:
            await repository.move_branch(target, new, was=old)
    except GitError:
        if await repository.head_of(target) == old:
            raise
    return await repository.contains(await repository.head_of(target) or old, new)


async def _fast_forward(repository: Repository, checkout: Checkout, target: str, old: str, new: str) -> None:
    """Git moves the files first and the branch last, so a crash or a locked ref can come in between."""
    changing = set(await repository.changed_paths(old, new))
    to_move = changing.intersection(await checkout.staged_unlike(new))
    await _check_clear(checkout, to_move)
    if (await checkout.head(), await checkout.branch()) != (old, target):  # the person has moved, so look again
        return
    try:
        await checkout.fast_forward(new)
    except GitError:
        files_moved = to_move and to_move.isdisjoint(await checkout.staged_unlike(new))
        if files_moved and await checkout.head() == old:
            await checkout.move_files(old, was=new)
        raise


async def _check_clear(checkout: Checkout, to_move: set[str]) -> None:
    if operation := await checkout.operation():
        raise HerdsmanError(Code.CONFLICT, f"A {operation} is under way in {checkout.path}.")
    # Git itself would overwrite a deletion that is not staged, and staged files in a folder that becomes a file.
    files = set(map(PurePosixPath, to_move))
    places = files.union(*(file.parents for file in files))
    uncommitted = map(PurePosixPath, await checkout.uncommitted())
    if in_the_way := [str(path) for path in uncommitted if path in places or files.intersection(path.parents)]:
        raise HerdsmanError(Code.CONFLICT, f"{checkout.path} has uncommitted changes to: {listing(in_the_way)}.")
