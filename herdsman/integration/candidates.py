"""Builds the commit that the target would move to. No ref and no file changes here."""

from herdsman.assignments.targets import Target
from herdsman.git.repository import Repository
from herdsman.integration.outcomes import Ending
from herdsman.model.errors import listing
from herdsman.model.states import IntegrationOutcome
from herdsman.store.tables import Integration

_MOST_SUBJECTS = 100


async def build_candidate(repository: Repository, request: Integration, target: Target, strategy: str) -> str | Ending:
    branch, into, head = request.assignment.branch, request.assignment.target, request.head
    if strategy == "ff-only":
        if await repository.contains(head, target.head):
            return head
        text = f"{into} has moved on, and the strategy is ff-only, so {branch} must hold its new commits first."
        return Ending(IntegrationOutcome.NEEDS_UPDATE, text)

    merge = await repository.merge(target.baseline, head)
    if merge.conflicts:
        return Ending(IntegrationOutcome.CONFLICT, f"{branch} conflicts with {into} in: {listing(merge.conflicts)}")
    if strategy == "merge":
        return await repository.commit(merge.tree, [target.head, head], f"Merge branch '{branch}' into {into}")
    if merge.tree == await repository.tree_of(target.head):
        return target.head
    return await repository.commit(
        merge.tree, [target.head], _squash_message(branch, await repository.commits(target.baseline, head))
    )


def _squash_message(branch: str, commits: list[str]) -> str:
    subjects = [commit.partition(" ")[2] for commit in commits[:_MOST_SUBJECTS]]
    if len(subjects) == 1:
        return f"{subjects[0]}\n\nSquashed from the branch '{branch}'."
    return "\n".join([f"Squash branch '{branch}'", "", *(f"- {subject}" for subject in subjects)])
