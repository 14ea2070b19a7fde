"""Moves the target branch, without ever touching the person's uncommitted work."""

from herdsman.git.checkout import Checkout
from herdsman.git.command import GitError
from herdsman.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, listing


async def advance(repository: Repository, target: str, old: str, new: str) -> bool:
    """Return False if the target is no longer at `old`. Raise if something is in the way."""
    holder = await repository.worktrees.holder_of(target)
    if holder:
        await _check_clear(Checkout(holder.path), await repository.changed_paths(old, new))
    if await repository.head_of(target) != old:
        return False
    try:
        if holder:  # moving the ref alone would make the person's next commit revert the merge
            await Checkout(holder.path).fast_forward(new)
        else:
            await repository.move_branch(target, new, was=old)
    except GitError:
        if await repository.head_of(target) == old:
            raise
    return await repository.contains(await repository.head_of(target) or old, new)


async def _check_clear(checkout: Checkout, changing: list[str]) -> None:
    if operation := await checkout.operation():
        raise HerdsmanError(Code.CONFLICT, f"A {operation} is under way in {checkout.path}.")
    # Git itself would overwrite a deletion that is not staged.
    if in_the_way := sorted(set(await checkout.uncommitted()).intersection(changing)):
        raise HerdsmanError(Code.CONFLICT, f"{checkout.path} has uncommitted changes to: {listing(in_the_way)}.")
