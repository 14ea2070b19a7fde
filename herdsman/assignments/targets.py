"""The branch that work is merged into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from herdsman.git.remote import tracking_ref
from herdsman.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.services import Services
from herdsman.settings.schema import Settings
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx

_SQUASHES_REMEMBERED = 1000


@dataclass(frozen=True)
class Target:
    head: str
    squashed: Mapping[str, str]  # each head that the queue squashed into it, with the commit that was made of it

    async def baseline_for(self, repository: Repository, branch_head: str) -> str:
        """To compare and merge a branch with: `head`, as if the squashes had been merges.

        One that the branch holds is left out. It would be a second merge base, and undo what came after it.
        """
        lacked = await repository.lacking(branch_head, set(self.squashed.values())) if self.squashed else ()
        heads = {theirs for theirs, commit in self.squashed.items() if commit in lacked} - {self.head}
        return await repository.as_if_merged(self.head, heads) if heads else self.head


async def choose_target(repository: Repository, settings: Settings) -> str:
    branches = await repository.branches()
    target = settings.integration.target or await repository.primary_branch()
    if not target:
        raise HerdsmanError(
            Code.CONFLICT,
            f"{repository.root} is on no branch (a detached HEAD), so work has nowhere to merge. "
            "Switch to a branch, or set `target` under [integration].",
        )
    if settings.integration.target_remote and await repository.is_branch_name(target):
        return target  # it need not be a local branch, and the fetch shows whether the remote has it
    if target in branches:
        return await repository.real_name(target)
    if settings.integration.target and branches:
        message = f"[integration] target is `{target}`, which is no branch here. There are: {listing(branches)}."
        raise HerdsmanError(Code.NOT_FOUND, message)
    raise HerdsmanError(
        Code.INVALID_ARGUMENT,
        f"{repository.root} has no commit on {target} yet, so there is nothing to branch from. Make a first commit.",
    )


async def head_of_target(
    repository: Repository, assignment: Assignment, heads: Mapping[str, str] | None = None
) -> str | None:
    """A remote's is as it was last fetched. `heads` are those of the local branches, if they are at hand."""
    if assignment.remote:
        return await repository.resolve(tracking_ref(assignment.remote, assignment.target))
    return await repository.head_of(assignment.target) if heads is None else heads.get(assignment.target)


async def read_target(services: Services, assignment: Assignment) -> Target:
    if not (head := await head_of_target(services.repository(assignment.project), assignment)):
        message = f"The target branch {assignment.upstream} no longer exists. The person must bring it back."
        raise HerdsmanError(Code.NOT_FOUND, message)
    return await target_at(services, assignment, head)


async def target_at(services: Services, assignment: Assignment, head: str) -> Target:
    repository, passed = services.repository(assignment.project), await services.store.run(_passed, assignment)
    if not (outside := passed and await repository.lacking(head, {theirs for theirs, _ in passed})):
        return Target(head, {})
    landed = await repository.holding(head, {commit for theirs, commit in passed if theirs in outside})
    return Target(head, {theirs: commit for theirs, commit in passed if theirs in outside and commit in landed})


def _passed(tx: Tx, assignment: Assignment) -> Sequence[tuple[str, str]]:
    """Each head that passed the check for this target, with the commit that was made of it."""
    same_target = (Assignment.project_id == assignment.project_id, Assignment.target == assignment.target)
    query = select(Integration.head, Integration.candidate).join(Assignment)
    newest = query.where(*same_target, Integration.candidate.is_not(None)).order_by(Integration.id.desc())
    return [(head, candidate) for head, candidate in tx.execute(newest.limit(_SQUASHES_REMEMBERED)) if candidate]
