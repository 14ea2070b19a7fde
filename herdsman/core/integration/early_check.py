"""Builds and checks a request while it waits for the person or a reviewer, so that they see none that fails."""

from collections.abc import Sequence

from herdsman.core.integration.batch import Candidate, MergeBatch, note_pass
from herdsman.core.integration.check import CheckResult
from herdsman.core.integration.outcomes import MergeResult, conclude
from herdsman.core.work.targets import Target, fetch_target, read_target
from herdsman.model.states import IntegrationState
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Integration
from herdsman.store.transaction import Tx


class EarlyCheck(MergeBatch):
    """A batch of one request, which lands nothing. The person may answer, or the Manager withdraw it, meanwhile."""

    async def _read_target(self) -> Target:
        await fetch_target(self._services, self._work)
        return await read_target(self._services, self._work)

    async def _take_queue(self) -> Sequence[Integration]:
        return list(self._open.values())

    async def _land(self, batch: list[Candidate], result: CheckResult) -> bool:
        passed = await self._key_of(batch[0])

        def store(tx: Tx) -> None:
            if not (request := tx.get_one(Integration, batch[0].request.id)).outcome:
                note_pass(tx, batch, self._target.head, self._command, result)
                request.passed = passed
                _note_checked(tx, request, has_passed=True)

        await self._services.store.run(store)
        self._open.clear()
        return True

    def _store_ending(self, tx: Tx, request_id: str, end: MergeResult) -> None:
        if (request := tx.get_one(Integration, request_id)).outcome:
            return
        if end.outcome.is_for_the_lead:
            conclude(tx, request_id, end)
            return
        # Anything else is no fault of the branch, and may be otherwise by the time that the person approves.
        remark = f"\nNot checked: {end.cause or end.text}"
        request.approval_summary = request.approval_summary and request.approval_summary + remark
        if request.approval:
            request.approval.summary += remark
        _note_checked(tx, request, has_passed=False)


def _note_checked(tx: Tx, request: Integration, *, has_passed: bool) -> None:
    request.checked, request.checking = has_passed, False
    tx.record(request.assignment.project, {"type": "integration.checked", "branch": request.assignment.branch})
    tx.wake(Topic.ATTENTION, EVERYONE)
    if request.state is IntegrationState.REVIEWING:
        tx.wake(Topic.REVIEW, request.id)
