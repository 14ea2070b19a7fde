"""A machine's side of its wire to one hub. The hub calls these functions through Dask, on the worker's event loop."""

import asyncio
import functools
import logging
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process, SocketAttribute

from herdsman.adapters.cluster import tunnel
from herdsman.adapters.cluster.channels import Batch, Channel, Multiplexer
from herdsman.adapters.cluster.identity import claim_home
from herdsman.adapters.cluster.worker_context import WorkerContext
from herdsman.adapters.cluster.worker_slots import RESOURCE
from herdsman.adapters.concurrency import background, cancelled_when, first_of
from herdsman.adapters.process.trees import end_trees
from herdsman.adapters.workspace.host import Host
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home

if TYPE_CHECKING:
    from distributed import Worker

log = logging.getLogger("distributed.worker")

_tenancies: dict[str, "WorkerLease"] = {}


@dataclass(frozen=True)
class LeaseGrant:
    tenancy: str
    machine: str
    home: Path


class WorkerLease:
    """It lasts as long as its guard does, and so does all that the hub has started under it."""

    wire: Multiplexer
    _guard: Process
    _guest: WorkerContext

    def __init__(self, hub: str, machine: str) -> None:
        self.id = secrets.token_hex(6)
        self.hub = hub
        self.marks_of_hub = f"{hub}@{machine}/"
        self._is_open, self._must_end = anyio.Event(), anyio.Event()

    async def begin(self, home: Home, worker: "Worker", lease_seconds: float) -> None:
        marks = f"{self.marks_of_hub}{self.id}/"
        listener = await anyio.create_tcp_listener(local_host=tunnel.LOOPBACK)
        url = f"http://{tunnel.LOOPBACK}:{listener.extra(SocketAttribute.local_port)}/mcp"
        self._guest = WorkerContext(Host(home, url, marks, f"{self.hub}-", inheritable(os.environ)), worker)
        command = [sys.executable, "-P", "-m", "herdsman.adapters.cluster.guard", marks, str(lease_seconds)]
        self._guard = await anyio.open_process(command, stdout=subprocess.DEVNULL, stderr=None, start_new_session=True)

        async def live() -> None:
            async with self._guard, listener, cancelled_when(self._must_end.wait), background() as tasks:
                _tenancies[self.id], self.wire = self, Multiplexer(self._serve, tasks, is_hub=False)
                try:
                    tasks.start_soon(listener.serve, functools.partial(tunnel.enter, self.wire))
                    self._is_open.set()
                    await self._guard.wait()
                finally:
                    self.wire.cut("The hub has gone.")

        self._life = asyncio.create_task(live())  # it outlives the call, and so can be in no task group
        self._life.add_done_callback(lambda _: _tenancies.pop(self.id, None))
        await self._is_open.wait()

    async def end(self) -> None:
        self._must_end.set()
        await asyncio.wait([self._life])

    async def renew(self) -> None:
        assert self._guard.stdin
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            await self._guard.stdin.send(b".")

    async def _serve(self, channel: Channel) -> None:
        """Its first item is a job, which is cancelled if the hub closes the channel."""
        try:
            async with cancelled_when(channel.ended.wait):
                await (await channel.receive())(self._guest, channel)
        except Exception as error:
            if not (known := first_of(HerdsmanError, error)) and not channel.ended.is_set():
                log.exception("A job of Herdsman's failed")
            unknown = f"A machine failed unexpectedly: {error!r}. Its worker's log has the cause."
            await channel.send(known or HerdsmanError(Code.UNAVAILABLE, unknown))


async def register_hub(hub: str, lease_seconds: float, dask_worker: "Worker") -> LeaseGrant | str:
    """Or say why not. Nothing that this hub had running here is left by then."""
    log.addFilter(_is_worth_logging)
    if dask_worker.state.total_resources.get(RESOURCE, 0) < 1:
        return f"It has no slots. Start it with `--resources {RESOURCE}=N`."
    try:
        home, machine = claim_home(str(dask_worker.name))
    except HerdsmanError as error:
        return error.message
    for earlier in [each for each in _tenancies.values() if each.hub == hub]:
        await earlier.end()
    tenancy = WorkerLease(hub, machine)
    await end_trees(tenancy.marks_of_hub)  # should a guard have died with its worker
    await tenancy.begin(home, dask_worker, lease_seconds)
    return LeaseGrant(tenancy.id, machine, home.path)


async def hand_frames_in(tenancy_id: str, batch: Batch) -> int | None:
    """None, here and below, once the tenancy is over."""
    return tenancy.wire.take(batch) if (tenancy := _whole(tenancy_id)) else None


async def take_frames_out(tenancy_id: str, arrived: int, seconds: float) -> Batch | None:
    if not (tenancy := _whole(tenancy_id)):
        return None
    await tenancy.renew()
    batch = await tenancy.wire.outgoing(arrived, seconds)
    return batch if _whole(tenancy_id) else None


async def release(tenancy_id: str) -> None:
    if tenancy := _tenancies.get(tenancy_id):
        await tenancy.end()


def _whole(tenancy_id: str) -> WorkerLease | None:
    tenancy = _tenancies.get(tenancy_id)
    return tenancy if tenancy and not tenancy.wire.is_cut else None


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Dask logs each call, and these two come many times a second."""
    return record.args not in ((hand_frames_in.__name__,), (take_frames_out.__name__,))
