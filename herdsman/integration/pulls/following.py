"""Follows each open pull request. GitHub can call no laptop, so this worker polls."""

from collections.abc import Iterable, Sequence

import anyio
from sqlalchemy import select

from herdsman.assignments.remotes import credentials_for, fetch_target
from herdsman.assignments.targets import read_target
from herdsman.forge.audience import Audience
from herdsman.forge.gh import ForgeError
from herdsman.forge.github import GitHub
from herdsman.forge.names import RepositoryName
from herdsman.forge.shapes import Pull
from herdsman.integration.pulls import findings, noting
from herdsman.integration.pulls.findings import Finding
from herdsman.model.errors import HerdsmanError, listing
from herdsman.model.messages import PullOutcome
from herdsman.services import Services
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import PullRequest
from herdsman.store.transaction import Tx
from herdsman.workers import Worker

_PAUSE_SECONDS = 30
_SECONDS_FOR_EACH = 5  # a look is six requests, so even if none were free, an hour's stay under GitHub's 5,000


async def _step(services: Services, _: str) -> float | None:
    if not (pulls := await services.store.run(_open_ones)):
        return None
    for followed in pulls:
        environment = await credentials_for(services, followed.request.assignment)
        github = services.github(RepositoryName.parse(followed.repository), environment)
        if github.api.has_requests_to_spare:
            try:
                await _look(services, github, followed)
            except HerdsmanError as error:
                await services.store.run(noting.trouble, followed.id, error.message)
    await anyio.sleep(max(_PAUSE_SECONDS, _SECONDS_FOR_EACH * len(pulls)))  # not as a deadline, which a wake cuts short
    return 0


async def look_for_an_end(services: Services, github: GitHub, followed: PullRequest) -> Pull:
    """The pull request as it is now. If it is merged or closed, that is stored and told."""
    pull = await github.pull(followed.number)
    if pull.merged_at and pull.base.ref == followed.request.assignment.target:
        await services.store.run(noting.merge, followed.id, pull, await _target_with(services, followed, pull))
    elif pull.state != "open":
        await services.store.run(noting.closing, followed, pull)
    return pull


async def _look(services: Services, github: GitHub, followed: PullRequest) -> None:
    if (pull := await look_for_an_end(services, github, followed)).state != "open":
        return
    named = services.settings_in_force(followed.request.assignment.project).integration.commenters
    audience, seen = Audience(github, [*named, *([pull.user.login] if pull.user else [])]), set(followed.seen)
    found = await findings.failures(github, pull, seen) + await findings.remarks(github, pull, seen, audience)
    if pull.mergeable is False and (key := f"conflict {pull.head.sha}") not in seen:
        found.append(Finding([key], PullOutcome.CONFLICT, await _conflict(services, followed)))
    if found or followed.trouble:
        await services.store.run(noting.news, followed.id, pull, found)


async def _target_with(services: Services, followed: PullRequest, pull: Pull) -> str:
    """The target's head, once that holds the merge. Work that waits for this one starts from there."""
    work = followed.request.assignment
    await fetch_target(services, work)
    head = (await read_target(services, work)).head
    if pull.merge_commit_sha and not await services.repository(work.project).contains(head, pull.merge_commit_sha):
        raise ForgeError(f"GitHub says that it is merged as {pull.merge_commit_sha[:10]}, which {work.upstream} lacks.")
    return head


async def _conflict(services: Services, followed: PullRequest) -> str:
    """GitHub does not name the files."""
    work, head = followed.request.assignment, followed.request.head
    await fetch_target(services, work)
    repository = services.repository(work.project)
    baseline = await (await read_target(services, work)).baseline_for(repository, head)
    files = (await repository.merge(baseline, head)).conflicts
    return f"{followed.url} conflicts with {work.upstream}{f' in: {listing(files)}' if files else ''}"


def _open_ones(tx: Tx) -> Sequence[PullRequest]:
    return tx.scalars(select(PullRequest).where(PullRequest.is_open).order_by(PullRequest.id)).all()


def _unfinished(tx: Tx) -> Iterable[str]:
    return [EVERYONE] if _open_ones(tx) else []


PULL_WORKER = Worker("scope", (Topic.PULLS,), _unfinished, _step)
