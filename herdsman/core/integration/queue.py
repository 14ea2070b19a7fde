"""The worker of a project's merge queue. Its scratch worktree lasts for as long as the project has work."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import anyio
from sqlalchemy import select

from herdsman.adapters.concurrency import cancelled_when
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.fast_forward import undo_interrupted
from herdsman.core.integration.batch import in_queue_or_unchecked
from herdsman.core.integration.check import Checker
from herdsman.core.integration.early_check import EarlyCheck
from herdsman.core.integration.local_merge import LocalMerge
from herdsman.core.integration.pulls.publish import PullRequestBatch
from herdsman.core.services import Services
from herdsman.core.work.queries import live_assignments, spent_reverts
from herdsman.core.work.relocation import follow_move
from herdsman.core.workers import Worker
from herdsman.model.states import IntegrationState
from herdsman.settings.options import RunOptions
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Integration, Project, Session
from herdsman.store.transaction import Tx

_LULL_SECONDS = 0.25
_LONGEST_GATHERING_SECONDS = 5


async def _step(services: Services, project_id: str) -> None:
    await _delete_spent_reverts(services, project_id)
    await _gather(services, project_id)
    while oldest := await services.store.run(_oldest_request, project_id):
        oldest.assignment.project = project = await follow_move(services, oldest.assignment.project)
        checker = await _checker_for(services, oldest)
        if project.suspended:
            await undo_interrupted(project.git_dir)
            await checker.recover()
            return
        # A batch may be cut anywhere, as it is when the hub stops.
        async with services.locks.merge(project), cancelled_when(lambda: _until_suspended(services, project_id)):
            landing = PullRequestBatch if oldest.assignment.remote else LocalMerge
            await (landing if oldest.state is IntegrationState.QUEUED else EarlyCheck)(services, oldest, checker).run()
        await _delete_spent_reverts(services, project_id)
    if last := await services.store.run(_last_request_of_finished_work, project_id):
        await (await _checker_for(services, last)).close()


async def _gather(services: Services, project_id: str) -> None:
    """Wait for a lull. Requests come in bursts, and one that just misses a check has to wait for the whole of it."""
    oldest = await services.store.run(_oldest_request, project_id)
    if not oldest or oldest.state is not IntegrationState.QUEUED:  # an early check is of one request alone
        return
    if not (oldest.own_check or (await services.config.last_valid(oldest.assignment.project)).integration.check):
        return
    with anyio.move_on_after(_LONGEST_GATHERING_SECONDS), anyio.move_on_after(_LULL_SECONDS) as lull:
        while True:
            await services.store.signals.next(Topic.MERGES, project_id)
            lull.deadline = anyio.current_time() + _LULL_SECONDS


async def _delete_spent_reverts(services: Services, project_id: str) -> None:
    def note_deleted(tx: Tx, work_id: str) -> None:
        tx.get_one(Assignment, work_id).head = None
        tx.wake(Topic.MERGES, project_id)  # for the command that waits

    for work in await services.store.run(spent_reverts, project_id):
        with suppress(GitError):  # it is gone already, or the person has committed to it
            await services.workspaces.repository(work.project).delete_branch(work.branch, at=str(work.head))
        await services.store.run(note_deleted, work.id)


async def _until_suspended(services: Services, project_id: str) -> None:
    await services.store.until(Topic.MERGES, project_id, lambda tx: tx.get_one(Project, project_id).suspended)


async def _checker_for(services: Services, request: Integration) -> Checker:
    requester = await services.store.run(Tx.get_one, Session, request.requester_id)
    config = await services.config.read(project := request.assignment.project)
    return Checker(services, project, requester, replace(config, options=RunOptions(check=request.own_check)))


def _oldest_request(tx: Tx, project_id: str) -> Integration | None:
    return tx.scalar(in_queue_or_unchecked(project_id).limit(1))


def _last_request_of_finished_work(tx: Tx, project_id: str) -> Integration | None:
    if live_assignments(tx, Assignment.project_id == project_id):
        return None
    requests = select(Integration).join(Assignment).where(Assignment.project_id == project_id)
    return tx.scalar(requests.order_by(Integration.id.desc()).limit(1))


def _unfinished(tx: Tx) -> Iterable[str]:
    """Every project that has ever asked for a merge, since any of them may have a scratch worktree."""
    return tx.scalars(select(Assignment.project_id).join(Integration).distinct())


MERGE_WORKER = Worker("merge", "project", (Topic.MERGES,), _unfinished, _step)
