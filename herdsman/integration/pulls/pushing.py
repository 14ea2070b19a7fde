"""Pushes the head of a request. It replaces only commits that the hub itself has pushed."""

from collections.abc import Sequence

from herdsman.assignments.lookup import worktree_of
from herdsman.git.remote import Remote
from herdsman.integration.outcomes import Ending, blocked
from herdsman.integration.rows import newest_requests
from herdsman.model.states import IntegrationOutcome
from herdsman.services import Services
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx


async def push(services: Services, remote: Remote, request: Integration) -> Ending | None:
    """Return why it must not be pushed, if it must not."""
    work, repository = request.assignment, services.repository(request.assignment.project)
    found, earlier = (await remote.branches()).get(work.branch), await services.store.run(_pushes_of, work)
    ours = next((each for each in earlier if each.head == found), None)
    if found and not earlier and worktree_of(work).owns_branch and found != request.head:
        cause = f"{remote.name} has a branch of that name, which is not this work's."
        return blocked(request, f"{cause} Delegate under another name, with this branch as `base`.")
    # A head of ours may hold commits of others, which it took in before it was pushed.
    theirs = ours.pushed_onto if ours else found
    if found and theirs and not await repository.contains(request.head, theirs):
        await remote.fetch(work.branch, as_pushed=True)
        text = (
            f"Someone else has pushed to {remote.name}/{work.branch}. {request.head[:10]} lacks that, and stays here."
        )
        advice = f"Run `git merge {remote.name}/{work.branch}`, keep their changes, test, commit and report again."
        return Ending(IntegrationOutcome.NEEDS_UPDATE, text, advice=advice)
    await services.store.run(_note_push, request.id, theirs if found else None)
    if found != request.head:
        await remote.push(request.head, work.branch, was=found)
    return None


def _pushes_of(tx: Tx, work: Assignment) -> Sequence[Integration]:
    return newest_requests(
        tx, Assignment.project_id == work.project_id, Assignment.branch == work.branch, Integration.pushed.is_(True)
    )


def _note_push(tx: Tx, request_id: str, onto: str | None) -> None:
    request = tx.get_one(Integration, request_id)
    request.pushed, request.pushed_onto = True, onto
