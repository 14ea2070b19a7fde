"""A batch of the queue that merges into a local branch."""

from collections.abc import Sequence

from herdsman.adapters.git.fast_forward import PartlyMergedError
from herdsman.core.integration.batch import Candidate, MergeBatch, OutdatedError, note_pass, queued_in
from herdsman.core.integration.check import CheckResult
from herdsman.core.integration.outcomes import blocked, merged
from herdsman.core.integration.target_branch import TargetCheckout, advance
from herdsman.core.work.targets import Target, read_target
from herdsman.model.errors import HerdsmanError, TransientError
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx


class LocalMerge(MergeBatch):
    async def _read_target(self) -> Target:
        return await read_target(self._services, self._work)

    async def _target_checkout(self) -> TargetCheckout | None:
        return await TargetCheckout.of(self._repository, self._work.target)

    def _expected_target(self) -> dict[str, str]:
        return {self._work.target: self._target.head}

    async def _take_queue(self) -> Sequence[Integration]:
        alike = (Assignment.target == self._work.target, Integration.own_check.is_not_distinct_from(self._own_check))
        requests = await self._services.store.run(
            lambda tx: tx.scalars(queued_in(self._work.project_id).where(*alike, Assignment.remote.is_(None))).all()
        )
        self._open = {request.id: request for request in requests}
        return requests

    async def _land(self, batch: list[Candidate], result: CheckResult) -> bool:
        new = batch[-1].target
        await self._services.store.run(self._note_pass, batch, result)
        try:
            if not await advance(self._repository, self._work.target, self._target.head, new.head):
                raise OutdatedError
        except (TransientError, PartlyMergedError):  # half of the batch would fare no better
            raise
        except HerdsmanError as error:
            if len(batch) == 1:
                await self._conclude(batch[0].request, blocked(batch[0].request, error.message))
            return False
        self._target = new
        await self._conclude_all([(each.request, merged(each.request, new.head)) for each in batch])
        return True

    def _note_pass(self, tx: Tx, batch: list[Candidate], result: CheckResult) -> None:
        note_pass(tx, batch, self._target.head, self._command, result)
        for each in batch:
            tx.get_one(Integration, each.request.id).candidate = each.target.head
