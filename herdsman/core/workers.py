"""Workers: `step(key)` reads the store, does something repeatable, and stores the outcome.

A step runs after each commit that concerns its key, after the seconds that the last one returned, and at start for
whatever is unfinished. So recovering from a crash is no second code path. If a step raises, that key alone is tried
again, ever more slowly, and the person is told if it keeps failing.

Most steps are short, like that of `work/removal.py`, which is the one to copy. A step lasts longer only where it owns
something that must end with it, such as a session's process or a reviewer's worktree.

To add a worker, write its step and its `Worker` in the file of its subject, give it a `Topic` that the transactions
concerned pass to `tx.wake`, and list it in `hub/workers.py`.
"""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import anyio
import structlog
from anyio.abc import TaskGroup
from sqlalchemy import select

from herdsman.adapters.concurrency import background
from herdsman.core.services import Services
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home
from herdsman.store.reserve import essential
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Holdup
from herdsman.store.transaction import Tx

log = structlog.get_logger()

_RETRY_SECONDS = (1, 1, 2, *[5] * 12, 30)  # the cause may be a remote, which must not be pestered all night
_FAILURES_TO_TELL = 4  # so that a typo which is mended within seconds notifies nobody
_GETTING_ON_SECONDS = 5


class UnexpectedError(HerdsmanError):
    """Stands in for a bug in the hub, whose traceback is in the log."""

    def __init__(self, home: Home) -> None:
        super().__init__(Code.UNAVAILABLE, f"The hub failed unexpectedly. The cause is in {home.log}.")


@dataclass(frozen=True)
class Worker:
    """A kind of background work: the topics that wake it, the keys to look at when the hub starts, and its step."""

    name: str
    key_name: str  # for the log
    topics: tuple[Topic, ...]
    unfinished: Callable[[Tx], Iterable[str]]
    step: Callable[[Services, str], Awaitable[float | None]]
    is_essential: bool = False  # its steps go on while the disk is full


class WorkerRunner:
    """Runs a worker's steps: one at a time for a key, and side by side for different keys."""

    def __init__(self, worker: Worker, services: Services, tasks: TaskGroup) -> None:
        self._worker = worker
        self._services = services
        self._tasks = tasks
        self._woken: dict[str, anyio.Event] = {}
        self._held_up: set[str] = set()  # the keys that the person has been told of

    async def start(self) -> None:
        store = self._services.store
        for topic in self._worker.topics:
            store.signals.listen(topic, self._wake)
        holdups = select(Holdup.key).where(Holdup.worker == self._worker.name)
        self._held_up, unfinished = await store.run(
            lambda tx: (set(tx.scalars(holdups)), set(self._worker.unfinished(tx)))
        )
        for key in unfinished | self._held_up:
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
                with essential(self._worker.is_essential):
                    delay, failures = await self._step(key), 0
            except Exception as error:
                if self._services.store.is_full and not self._worker.is_essential:
                    await self._wait_for_room(woken)
                    continue
                await self._report(key, error, failures := failures + 1)
                await anyio.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS)) - 1])
                continue
            if delay is None and not woken.is_set():
                del self._woken[key]
                return
            with anyio.move_on_after(delay):
                await woken.wait()

    async def _wait_for_room(self, woken: anyio.Event) -> None:
        """Wait until the disk has room, or the key has news. The person is told of the disk, and not of each step."""
        while True:
            await anyio.sleep(_RETRY_SECONDS[0])
            if woken.is_set() or not self._services.store.is_full:
                return

    async def _step(self, key: str) -> float | None:
        if key not in self._held_up:
            return await self._worker.step(self._services, key)
        async with background() as tasks:
            tasks.start_soon(self._clear_while_it_gets_on, key)
            delay = await self._worker.step(self._services, key)
        await self._services.store.run(self._clear_holdup, key, for_good=True)
        self._held_up.remove(key)
        return delay

    async def _clear_while_it_gets_on(self, key: str) -> None:
        """Clear a holdup before its step is over, since that may take hours."""
        await anyio.sleep(_GETTING_ON_SECONDS)
        with suppress(HerdsmanError):
            await self._services.store.run(self._clear_holdup, key, for_good=False)

    def _clear_holdup(self, tx: Tx, key: str, *, for_good: bool) -> None:
        if holdup := tx.get(Holdup, (self._worker.name, key)):
            tx.delete(holdup)
        if for_good:  # only then may `notify` forget it, or it would tell of each slow failure anew
            tx.wake(Topic.ATTENTION, EVERYONE)

    async def _report(self, key: str, error: Exception, failures: int) -> None:
        """Log a failed step. The first in a row is also an event, and one that keeps failing waits for the person."""
        if isinstance(error, HerdsmanError):
            log.warning("step.failed", reason=error.message)
        else:
            log.error("step.crashed", exc_info=error)
            error = UnexpectedError(self._services.home)
        with suppress(HerdsmanError):  # the store itself may be the cause
            if failures == 1:
                await self._services.store.run(Tx.record, None, {"type": "hub.held_up", "reason": error.message})
            elif failures >= _FAILURES_TO_TELL:
                self._held_up.add(key)
                await self._services.store.run(self._store_holdup, key, error.message)

    def _store_holdup(self, tx: Tx, key: str, reason: str) -> None:
        tx.merge(Holdup(worker=self._worker.name, key=key, reason=reason))
        tx.wake(Topic.ATTENTION, EVERYONE)
