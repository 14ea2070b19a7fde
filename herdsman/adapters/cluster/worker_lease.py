"""A machine's side of its lease to one hub. The hub calls these functions through Dask, on the worker's event loop."""

import asyncio
import functools
import logging
import os
import pickle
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

_leases: dict[str, "WorkerLease"] = {}
_unpickling = anyio.CapacityLimiter(1)  # two threads that import one package can each see it half loaded


@dataclass(frozen=True)
class LeaseGrant:
    lease_id: str
    machine: str
    home: Path


class WorkerLease:
    """One hub's use of this machine. The lease, and all that the hub starts under it, ends when its guard does."""

    mux: Multiplexer
    _guard: Process
    _context: WorkerContext

    def __init__(self, hub: str, machine: str) -> None:
        self.id = secrets.token_hex(6)
        self.hub = hub
        self.hub_mark_prefix = f"{hub}@{machine}/"
        self._is_open, self._must_stop = anyio.Event(), anyio.Event()

    async def start(self, home: Home, worker: "Worker", lease_seconds: float) -> None:
        mark_prefix = f"{self.hub_mark_prefix}{self.id}/"
        listener = await anyio.create_tcp_listener(local_host=tunnel.LOOPBACK)
        url = f"http://{tunnel.LOOPBACK}:{listener.extra(SocketAttribute.local_port)}/mcp"
        self._context = WorkerContext(Host(home, url, mark_prefix, f"{self.hub}-", inheritable(os.environ)), worker)
        command = [sys.executable, "-P", "-m", "herdsman.adapters.cluster.guard", mark_prefix, str(lease_seconds)]
        self._guard = await anyio.open_process(command, stdout=subprocess.DEVNULL, stderr=None, start_new_session=True)

        async def serve_until_expired() -> None:
            async with self._guard, listener, cancelled_when(self._must_stop.wait), background() as tasks:
                _leases[self.id], self.mux = self, Multiplexer(self._serve, tasks, is_hub=False)
                try:
                    tasks.start_soon(listener.serve, functools.partial(tunnel.forward_to_hub, self.mux))
                    self._is_open.set()
                    await self._guard.wait()
                finally:
                    self.mux.cut("The hub has gone.")

        self._task = asyncio.create_task(serve_until_expired())  # outlives this call, so no task group fits
        self._task.add_done_callback(lambda _: _leases.pop(self.id, None))
        await self._is_open.wait()

    async def stop(self) -> None:
        self._must_stop.set()
        await asyncio.wait([self._task])

    async def renew(self) -> None:
        assert self._guard.stdin
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            await self._guard.stdin.send(b".")

    async def _serve(self, channel: Channel) -> None:
        """Run the job that is a channel's first item. The job is cancelled if the hub closes the channel.

        The job is unpickled in a thread, since that imports its modules, which can take seconds. On the event loop it
        would keep every hub from renewing its lease, and the guards would end their processes.
        """
        try:
            async with cancelled_when(channel.ended.wait):
                job = await anyio.to_thread.run_sync(pickle.loads, await channel.receive(), limiter=_unpickling)
                await job(self._context, channel)
        except Exception as error:
            if not (known := first_of(HerdsmanError, error)) and not channel.ended.is_set():
                log.exception("A job of Herdsman's failed")
            unknown = f"A machine failed unexpectedly: {error!r}. Its worker's log has the cause."
            await channel.send(known or HerdsmanError(Code.UNAVAILABLE, unknown))


async def register_hub(hub: str, lease_seconds: float, dask_worker: "Worker") -> LeaseGrant | str:
    """Grant a hub a lease, or return why not. Whatever that hub had running here is ended first."""
    log.addFilter(_is_worth_logging)
    if dask_worker.state.total_resources.get(RESOURCE, 0) < 1:
        return f"It has no slots. Start it with `--resources {RESOURCE}=N`."
    try:
        home, machine = claim_home(str(dask_worker.name))
    except HerdsmanError as error:
        return error.message
    for earlier in [each for each in _leases.values() if each.hub == hub]:
        await earlier.stop()
    lease = WorkerLease(hub, machine)
    await end_trees(lease.hub_mark_prefix)  # in case a guard died with its worker
    await lease.start(home, dask_worker, lease_seconds)
    return LeaseGrant(lease.id, machine, home.path)


async def push_frames(lease_id: str, batch: Batch) -> int | None:
    """Take the hub's frames, and return how many have arrived in all. Return None if the lease is over."""
    return lease.mux.take(batch) if (lease := _live_lease(lease_id)) else None


async def poll_frames(lease_id: str, acknowledged: int, seconds: float) -> Batch | None:
    """Renew the lease, and wait up to `seconds` for frames for the hub. Return None if the lease is over."""
    if not (lease := _live_lease(lease_id)):
        return None
    await lease.renew()
    batch = await lease.mux.outgoing(acknowledged, seconds)
    return batch if _live_lease(lease_id) else None


async def release(lease_id: str) -> None:
    if lease := _leases.get(lease_id):
        await lease.stop()


def _live_lease(lease_id: str) -> WorkerLease | None:
    lease = _leases.get(lease_id)
    return lease if lease and not lease.mux.is_cut else None


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Filter out Dask's log line for each exchange of frames, which come many times a second."""
    return record.args not in ((push_frames.__name__,), (poll_frames.__name__,))
