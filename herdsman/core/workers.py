"""Workers: `step(key)` reads the store, does one repeatable thing and stores the outcome.

A step runs after each commit that concerns its key, after the seconds that the last one returned, and at start for
whatever is unfinished. So nothing polls the store, and recovering from a crash is no second code path. If a step
raises, that key alone is tried again, ever more slowly. `hub/workers.py` lists every worker.
"""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import anyio
import structlog
from anyio.abc import TaskGroup

from herdsman.core.services import Services
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home
from herdsman.store.signals import Topic
from herdsman.store.transaction import Tx

log = structlog.get_logger()

_RETRY_SECONDS = (1, 1, 2, *[5] * 12, 30)  # the cause may be a remote, which must not be pestered all night


class UnexpectedError(HerdsmanError):
    """Stands in for a bug in the hub, whose traceback is in the log."""

    def __init__(self, home: Home) -> None:
        super().__init__(Code.UNAVAILABLE, f"The hub failed unexpectedly. The cause is in {home.log}.")


@dataclass(frozen=True)
class Worker:
    """A kind of background work: the topics that wake it, the keys to look at when the hub starts, and its step."""

    key_name: str
    topics: tuple[Topic, ...]
    unfinished: Callable[[Tx], Iterable[str]]
    step: Callable[[Services, str], Awaitable[float | None]]


class WorkerRunner:
    """Runs a worker's steps: one at a time for a key, and side by side for different keys."""

    def __init__(self, worker: Worker, services: Services, tasks: TaskGroup) -> None:
        self._worker = worker
        self._services = services
        self._tasks = tasks
        self._woken: dict[str, anyio.Event] = {}

    async def start(self) -> None:
        store = self._services.store
        for topic in self._worker.topics:
            store.signals.listen(topic, self._wake)
        for key in await store.run(lambda tx: set(self._worker.unfinished(tx))):
            self._wake(key)

    def _wake(self, key: str) -> None:
        if self._services.stopping.is_set():
            return
        if key not in self._woken:
            self._woken[key] = anyio.Event()
            self._tasks.start_soon(self._run, key)
        self._woken[key].set()

    async def _run(self, key: str) -> None:
        structlog.contextvars.bind_contextvars(**{self._worker.key_name: key})
        failures = 0
        while True:
            woken = self._woken[key] = anyio.Event()
            try:
                delay, failures = await self._worker.step(self._services, key), 0
            except Exception as error:
                await self._report(error, first=not failures)
                await anyio.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])
                failures += 1
                continue
            if delay is None and not woken.is_set():
                del self._woken[key]
                return
            with anyio.move_on_after(delay):
                await woken.wait()

    async def _report(self, error: Exception, *, first: bool) -> None:
        """Log a failed step, and record the first in a row as an event.

        Otherwise work that is held up would only look slow.
        """
        if isinstance(error, HerdsmanError):
            log.warning("step.failed", reason=error.message)
        else:
            log.error("step.crashed", exc_info=error)
            error = UnexpectedError(self._services.home)
        if first:
            with suppress(HerdsmanError):  # the store itself may be the cause
                await self._services.store.run(Tx.record, None, {"type": "hub.held_up", "reason": error.message})
