"""The hub's side of its lease on one machine: runs jobs there, holds slots, and carries the frames."""

import functools
import pickle
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

import anyio
from anyio.abc import TaskGroup

from herdsman.adapters.cluster import tunnel, worker_lease, worker_slots
from herdsman.adapters.cluster.channels import Channel, MachineAwayError, Multiplexer
from herdsman.adapters.cluster.worker_context import WorkerContext
from herdsman.adapters.concurrency import Notifier, cancelled_when
from herdsman.settings.home import Home

if TYPE_CHECKING:
    from herdsman.adapters.cluster.scheduler import Scheduler

P = ParamSpec("P")
T = TypeVar("T")
Job = Callable[[WorkerContext, Channel], Awaitable[None]]

_LONGEST_POLL_SECONDS = 10
_RETRY_SECONDS = 0.25
_GRANT_SECONDS = 20


@dataclass(frozen=True)
class HubContext:
    """What all of a hub's machines share."""

    scheduler: Callable[[], "Scheduler"]  # returns the current connection
    hub_port: int
    changes: Notifier


@dataclass
class _Slot:
    users: int = 0
    is_granted: bool = False
    decided: anyio.Event = field(default_factory=anyio.Event)
    released: anyio.Event = field(default_factory=anyio.Event)


class Machine:
    """A machine, for the length of one lease. Once lost it stays lost, and comes back as a new one of that name."""

    def __init__(self, address: str, grant: worker_lease.LeaseGrant, hub_context: HubContext, tasks: TaskGroup) -> None:
        self.name, self.home, self.address = grant.machine, Home(grant.home), address
        self.last_seen = anyio.current_time()
        self.capacity: int | None = None
        self._lease_id = grant.lease_id
        self._hub_context = hub_context
        self._tasks = tasks
        self._mux = Multiplexer(functools.partial(tunnel.connect_to_hub, hub_context.hub_port), tasks, is_hub=True)
        self._slots: dict[str, _Slot] = {}
        self._lost = anyio.Event()

    async def run_until_lost(self, patience: float) -> None:
        """Exchange frames until the machine is lost, or silent for `patience`. Its lease has expired by then too."""
        try:
            self._tasks.start_soon(self._keep_sending)
            self._tasks.start_soon(self._keep_receiving, min(patience / 4, _LONGEST_POLL_SECONDS))
            self._tasks.start_soon(self._follow_capacity)
            async with cancelled_when(self._lost.wait):
                while (left := self.last_seen + patience - anyio.current_time()) > 0:  # noqa: ASYNC110
                    await anyio.sleep(left)
        finally:
            self.lose()

    def lose(self) -> None:
        self._mux.cut(f"The hub has lost touch with the machine {self.name}.")
        self._lost.set()

    async def release(self) -> None:
        with suppress(MachineAwayError):
            await self._hub_context.scheduler().run(self.address, worker_lease.release, self._lease_id)

    @asynccontextmanager
    async def start(self, job: Job) -> AsyncIterator[Channel]:
        """Run a job there for the length of a block. By its end the job has cleaned up, or the machine is lost."""
        async with self._mux.open() as channel:
            await channel.send(pickle.dumps(job))  # as bytes, for the machine to unpickle off its event loop
            yield channel

    async def call(
        self, function: Callable[Concatenate[WorkerContext, P], Awaitable[T]], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a function on the machine, and return its result."""
        async with self.start(functools.partial(_send_result, function, args, kwargs)) as channel:
            return cast(T, await channel.receive())

    @property
    def is_ready(self) -> bool:
        return self.capacity is not None and not self._lost.is_set()

    @property
    def free(self) -> int:
        return (self.capacity or 0) - len(self._slots)

    def has_slot_for(self, key: str) -> bool:
        return key in self._slots

    @asynccontextmanager
    async def slot(self, key: str) -> AsyncIterator[bool]:
        """Hold a slot for the length of a block. All callers with the same key share one slot.

        Yield whether Dask has granted it, since another hub may have been faster.
        """
        if not (slot := self._slots.get(key)):
            slot = self._slots[key] = _Slot()
            self._tasks.start_soon(self._hold, slot)
        slot.users += 1
        try:
            async with cancelled_when(self._lost.wait):
                await slot.decided.wait()
            yield slot.is_granted
        finally:
            slot.users -= 1
            if not slot.users:
                self._slots.pop(key).released.set()
                self._hub_context.changes.announce()

    async def _hold(self, slot: _Slot) -> None:
        reservation = secrets.token_hex(8)
        with suppress(MachineAwayError, TimeoutError):
            async with self.start(functools.partial(worker_slots.reserve, reservation)) as channel:
                with anyio.fail_after(_GRANT_SECONDS):
                    await channel.receive()
                    await self._hub_context.scheduler().take_slot(self.address, worker_slots.hold, reservation)
                    await channel.receive()
                slot.is_granted = True
                slot.decided.set()
                await slot.released.wait()
        slot.decided.set()

    async def _follow_capacity(self) -> None:
        with suppress(MachineAwayError):
            async with self.start(worker_slots.report_capacity) as channel:
                async for self.capacity in channel:
                    self._hub_context.changes.announce()

    async def _keep_sending(self) -> None:
        acknowledged: int | None = 0
        while acknowledged is not None and not self._lost.is_set():
            acknowledged = await self._exchange(worker_lease.push_frames, await self._mux.outgoing(acknowledged))
        self.lose()

    async def _keep_receiving(self, seconds: float) -> None:
        while batch := await self._exchange(worker_lease.poll_frames, self._mux.received, seconds):
            self._mux.take(batch)
        self.lose()

    async def _exchange(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function of `worker_lease`, retrying until it answers, so a dropped connection costs only time."""
        while True:
            with suppress(MachineAwayError):
                answer = await self._hub_context.scheduler().run(self.address, function, self._lease_id, *arguments)
                self.last_seen = anyio.current_time()
                return answer
            await anyio.sleep(_RETRY_SECONDS)


async def _send_result(
    function: Callable[..., Awaitable[object]],
    args: tuple[object, ...],
    kwargs: dict[str, object],
    context: WorkerContext,
    channel: Channel,
) -> None:
    await channel.send(await function(context, *args, **kwargs))
