"""The branch that work is merged into."""

from dataclasses import dataclass

from sqlalchemy import select

from herdsman.git.repository import Repository
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.states import IntegrationOutcome
from herdsman.services import Services
from herdsman.settings.schema import Settings
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx


@dataclass(frozen=True)
class Target:
    head: str
    baseline: str  # what to compare and merge the branch with: `head`, unless the branch was squashed into it before


async def choose_target(repository: Repository, settings: Settings) -> str:
    branches = await repository.branches()
    target = settings.integration.target or await repository.primary_branch()
    if not target:
        raise HerdsmanError(
            Code.CONFLICT,
            f"{repository.root} is on no branch (a detached HEAD), so work has nowhere to merge. "
            "Switch to a branch, or set `target` under [integration].",
        )
    if target in branches:
        return target
    if settings.integration.target and branches:
        message = f"[integration] target is `{target}`, which is no branch here. There are: {listing(branches)}."
        raise HerdsmanError(Code.NOT_FOUND, message)
    raise HerdsmanError(
        Code.INVALID_ARGUMENT,
        f"{repository.root} has no commit on {target} yet, so there is nothing to branch from. Make a first commit.",
    )


async def read_target(services: Services, assignment: Assignment) -> Target:
    repository = services.repository(assignment.project)
    if not (head := await repository.head_of(assignment.target)):
        message = f"The target branch {assignment.target} no longer exists. The person must bring it back."
        raise HerdsmanError(Code.NOT_FOUND, message)
    last = await services.store.run(last_merge, assignment)
    if not last or not last.candidate or await repository.contains(head, last.head):
        return Target(head, head)
    squashed = await repository.contains(head, last.candidate) and await repository.resolve(last.head)
    return Target(head, await repository.as_if_merged(head, last.head) if squashed else head)


def last_merge(tx: Tx, assignment: Assignment) -> Integration | None:
    """The queue's last merge of this branch, under this assignment or an earlier one."""
    same_branch = (Assignment.project_id == assignment.project_id, Assignment.branch == assignment.branch)
    merged = (Integration.outcome == IntegrationOutcome.MERGED, Integration.candidate.is_not(None))
    query = select(Integration).join(Assignment).where(*same_branch, *merged)
    return tx.scalar(query.order_by(Integration.id.desc()).limit(1))
