"""A project's merge queue: build, check, then advance, one request at a time."""

from collections.abc import Iterable

from sqlalchemy import Select, select

from herdsman.assignments.targets import Target, read_target
from herdsman.integration.advancing import advance
from herdsman.integration.candidates import build_candidate
from herdsman.integration.checking import Checker
from herdsman.integration.outcomes import Ending, conclude, moved_meanwhile
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import IntegrationOutcome, IntegrationState
from herdsman.services import Services
from herdsman.settings.schema import Settings
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Integration, Session
from herdsman.store.transaction import Tx
from herdsman.workers import Worker


class _Landing:
    """One request on its way into the target."""

    def __init__(self, services: Services, request: Integration, requester: Session) -> None:
        self._services = services
        self._request = request
        self._work = request.assignment
        self._repository = services.repository(self._work.project)
        self._checker = Checker(services, self._work.project, requester)

    async def run(self) -> Ending:
        try:
            await self._checker.clear()
            while not (end := await self._attempt()):
                pass
        except HerdsmanError as error:
            return self._blocked(error.message)
        return end

    async def _attempt(self) -> Ending | None:
        """None means that the target moved meanwhile, so what was checked is no longer what would land."""
        request, rulebook = self._request, self._services.rulebook(self._work.project)
        target = await read_target(self._services, self._work)
        for commit in filter(None, (request.candidate, request.head)):
            if await self._repository.contains(target.head, commit):  # just before a crash, or by hand
                return self._merged(target.head)
        if await self._has_moved():
            return moved_meanwhile(request)
        if request.trusted and rulebook.untrusted:
            return self._blocked(
                "The project's settings have changed or gone since the request, and need `herdsman trust`."
            )

        candidate = await build_candidate(self._repository, request, target, rulebook.settings.integration.strategy)
        if isinstance(candidate, Ending):
            return candidate
        failure = await self._check(candidate, target, rulebook.settings)
        if await self._has_moved():
            return moved_meanwhile(request)
        if failure:
            return failure if await self._repository.head_of(self._work.target) == target.head else None
        await self._services.store.run(_note_candidate, request.id, candidate)
        return (
            self._merged(candidate)
            if await advance(self._repository, self._work.target, target.head, candidate)
            else None
        )

    async def _check(self, candidate: str, target: Target, settings: Settings) -> Ending | None:
        branch, into, command = self._work.branch, self._work.target, settings.integration.check
        await self._services.store.run(
            Tx.record, "integration.started", self._work.project, branch=branch, check=command
        )
        if not (together := await self._checker.check(candidate, settings)).failure:
            return None
        if (alone := await self._checker.check(target.head, settings)).failure:
            return self._blocked(f"{into} fails the check by itself: `{command}` {alone.failure}.", alone.output)
        text = f"With {branch} merged into {into}, the check `{command}` {together.failure}."
        return Ending(IntegrationOutcome.CHECK_FAILED, text, together.output)

    async def _has_moved(self) -> bool:
        return await self._repository.head_of(self._work.branch) != self._request.head

    def _merged(self, head: str) -> Ending:
        text = f"{self._work.branch} is merged into {self._work.target}, which is now at {head[:10]}."
        return Ending(IntegrationOutcome.MERGED, text)

    def _blocked(self, cause: str, output: str = "") -> Ending:
        text = f"{self._work.branch} was not merged, and nothing was touched. {cause}\nAsk again once that is cured."
        return Ending(IntegrationOutcome.BLOCKED, text, output)


def queued_in(project_id: str) -> Select[Integration]:
    in_queue = (Assignment.project_id == project_id, Integration.state == IntegrationState.QUEUED)
    return select(Integration).join(Assignment).where(*in_queue).order_by(Integration.id)


def _note_candidate(tx: Tx, request_id: str, candidate: str) -> None:
    tx.get_one(Integration, request_id).candidate = candidate


async def _step(services: Services, project_id: str) -> None:
    while request := await services.store.run(lambda tx: tx.scalar(queued_in(project_id).limit(1))):
        requester = await services.store.run(Tx.get_one, Session, request.requester_id)
        await services.store.run(conclude, request.id, await _Landing(services, request, requester).run())


def _unfinished(tx: Tx) -> Iterable[str]:
    return tx.scalars(
        select(Assignment.project_id).join(Integration).where(Integration.state == IntegrationState.QUEUED)
    )


MERGE_WORKER = Worker("project", (Topic.MERGES,), _unfinished, _step)
