"""Chooses the branch for new work, or says why one will not do."""

from collections.abc import Collection

from herdsman.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.names import collide, first_free, slug


async def branch_for(repository: Repository, task: str, assigned: Collection[str]) -> str:
    taken = [*await repository.branches(), *assigned]
    return first_free(slug(task), lambda name: any(collide(name, other) for other in taken))


async def check_branch(
    repository: Repository, branch: str, target: str, assigned: Collection[str], published: Collection[str] = ()
) -> None:
    """`assigned` are the branches of live assignments, which may not exist in Git yet, and `published` a remote's."""
    if not await repository.is_branch_name(branch):
        message = f"Git does not allow `{branch}` as a branch's name. Use one such as fix/login."
        raise HerdsmanError(Code.INVALID_ARGUMENT, message)
    existing = [*await repository.branches(), *assigned]
    if branch in assigned:
        problem = "has a live assignment, which resume_work can instruct"
    elif branch == target:
        problem = "is the target, which work is merged into"
    elif other := next(
        (other for other in (*existing, *published) if other != branch and collide(branch, other)), None
    ):
        problem = f"cannot stand beside `{other}` in Git"
    elif branch in published and branch not in existing:
        problem = "is on the remote, and may be someone else's. To carry it on, the person must create it here"
    elif holder := await repository.worktrees.holder_of(branch):
        problem = f"is checked out in {holder.path}"
    else:
        return
    raise HerdsmanError(Code.CONFLICT, f"The branch `{branch}` {problem}. For new work, choose another name.")


async def resolve_base(repository: Repository, base: str) -> str:
    if commit := await repository.head_of(base) or await repository.resolve(base):
        return commit
    known = listing(await repository.branches())
    raise HerdsmanError(Code.NOT_FOUND, f"The base `{base}` is no branch, tag or commit. The branches are: {known}.")
