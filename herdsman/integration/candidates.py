"""Builds the commits that the target would move to, each on the one before. No ref and no file changes here."""

from dataclasses import dataclass

from herdsman.assignments.targets import Target
from herdsman.git.repository import Repository
from herdsman.integration.outcomes import Ending
from herdsman.model.errors import listing
from herdsman.model.states import IntegrationOutcome
from herdsman.store.tables import Integration

_MOST_SUBJECTS = 100


@dataclass(frozen=True)
class Candidate:
    request: Integration
    target: Target  # as it would be with this request, and with those before it


async def build_candidate(
    repository: Repository, request: Integration, on: Target, strategy: str
) -> Candidate | Ending:
    branch, into, head = request.assignment.branch, request.assignment.upstream, request.head
    baseline = await on.baseline_for(repository, head)
    if await repository.contains(baseline, head):  # a branch before it has brought it along
        return Candidate(request, on)
    if strategy == "ff-only":
        if await repository.contains(head, on.head):
            return Candidate(request, Target(head, on.squashed))
        text = f"{into} has moved on, and the strategy is ff-only, so {branch} must hold its new commits first."
        return Ending(IntegrationOutcome.NEEDS_UPDATE, text)

    merge = await repository.merge(baseline, head)
    if merge.conflicts:
        return Ending(IntegrationOutcome.CONFLICT, f"{branch} conflicts with {into} in: {listing(merge.conflicts)}")
    if strategy != "squash":
        commit = await repository.commit(merge.tree, [on.head, head], f"Merge branch '{branch}' into {into}")
        return Candidate(request, Target(commit, on.squashed))
    if merge.tree == await repository.tree_of(on.head):
        commit = on.head
    else:
        message = _squash_message(branch, await repository.commits(baseline, head))
        commit = await repository.commit(merge.tree, [on.head], message)
    return Candidate(request, Target(commit, {**on.squashed, head: commit}))


def _squash_message(branch: str, commits: list[str]) -> str:
    subjects = [commit.partition(" ")[2] for commit in commits[:_MOST_SUBJECTS]]
    if len(subjects) == 1:
        return f"{subjects[0]}\n\nSquashed from the branch '{branch}'."
    return "\n".join([f"Squash branch '{branch}'", "", *(f"- {subject}" for subject in subjects)])
