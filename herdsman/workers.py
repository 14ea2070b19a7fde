"""Workers: `step(key)` reads the store, does one repeatable thing and stores the outcome.

A step runs after each commit that concerns its key, and at start for whatever is unfinished. So nothing polls,
and recovering from a crash is no second code path.
"""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

import anyio
import structlog
from anyio.abc import TaskGroup

from herdsman.services import Services
from herdsman.store.signals import Topic
from herdsman.store.transaction import Tx

log = structlog.get_logger()

_FIRST_RETRY_SECONDS = 1
_SLOWEST_RETRY_SECONDS = 30


@dataclass(frozen=True)
class Worker:
    key_name: str
    topics: tuple[Topic, ...]
    unfinished: Callable[[Tx], Iterable[str]]
    step: Callable[[Services, str], Awaitable[None]]


class Dispatcher:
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
        patience = _FIRST_RETRY_SECONDS
        while self._woken[key].is_set():
            self._woken[key] = anyio.Event()
            try:
                await self._worker.step(self._services, key)
            except Exception:
                log.exception("step.failed", retry_in=patience)
                await anyio.sleep(patience)
                patience = min(2 * patience, _SLOWEST_RETRY_SECONDS)
                self._woken[key].set()
        del self._woken[key]
