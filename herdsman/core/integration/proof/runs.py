"""Runs the check for a proof in the queue's scratch worktree, and stores the results of a project's latest trees."""

from sqlalchemy import delete, select

from herdsman.adapters.workspace.junit import Case
from herdsman.core.integration.check import Checker, CheckResult
from herdsman.core.services import Services
from herdsman.model.clock import now
from herdsman.model.text import tail
from herdsman.store.tables import CheckRun, Project
from herdsman.store.transaction import Tx

_MOST_KEPT = 30  # for a project
_OUTPUT_LENGTH = 20_000


class StoredRuns:
    def __init__(self, services: Services, project: Project, checker: Checker) -> None:
        self._services, self._project, self._checker = services, project, checker

    async def known(self, commit: str) -> CheckResult | None:
        key = (self._project.id, await self._checker.key(commit))
        if not (run := await self._services.store.run(lambda tx: tx.get(CheckRun, key))):
            return None
        return CheckResult(run.failure, run.output, 0, cases=run.cases and [Case(*each) for each in run.cases])

    async def run(self, commit: str, *, set_up_at: str | None = None, afresh: bool = False) -> CheckResult:
        if afresh:
            await self._checker.discard()
        await self.remember(commit, result := await self._checker.check(commit, set_up_at=set_up_at, retries=0))
        return result

    async def remember(self, commit: str, result: CheckResult) -> None:
        if result.could_not_run:  # that says nothing of the tree
            return
        run = CheckRun(
            project_id=self._project.id,
            key=await self._checker.key(commit),
            failure=result.failure,
            output=tail(result.output, _OUTPUT_LENGTH) if result.failure else "",
            cases=result.cases,
            created=now(),
        )
        await self._services.store.run(_keep, run)


def _keep(tx: Tx, run: CheckRun) -> None:
    tx.merge(run)
    of_project = CheckRun.project_id == run.project_id
    latest = select(CheckRun.key).where(of_project).order_by(CheckRun.created.desc()).limit(_MOST_KEPT)
    tx.execute(delete(CheckRun).where(of_project, CheckRun.key.not_in(latest)))
