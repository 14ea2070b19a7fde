"""The machines that a hub is connected to. Nothing is dialled until a machine is first needed."""

import importlib
import importlib.metadata
import importlib.util
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import anyio
import structlog
from anyio.abc import TaskGroup

from herdsman import __version__
from herdsman.adapters.cluster import worker_lease
from herdsman.adapters.cluster.channels import MachineAwayError
from herdsman.adapters.cluster.machine import HubContext, Machine
from herdsman.adapters.cluster.wait_queue import WaitQueue
from herdsman.adapters.concurrency import Notifier, background
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import one_line
from herdsman.settings.cluster import ClusterSettings, is_safe
from herdsman.settings.schema import Settings

if TYPE_CHECKING:
    from herdsman.adapters.cluster.scheduler import Scheduler

log = structlog.get_logger()

_SURVEY_SECONDS = 1
_REGISTRATION_SECONDS = 30
_UNFIT_RETRY_SECONDS = 5
_RELEASE_SECONDS = 3


def check_dask() -> None:
    if not importlib.util.find_spec("distributed"):
        message = (
            "[cluster] needs Dask, which is not installed. Install `herdsman[cluster]`, and run `herdsman hub stop`."
        )
        raise HerdsmanError(Code.UNAVAILABLE, message)


class Fleet:
    """Follows the scheduler's list of workers, and keeps a lease on each one that is fit for use."""

    def __init__(self, hub: str, port: int, read_settings: Callable[[], Awaitable[Settings]]) -> None:
        self.scheduler_error: str | None = None  # why the scheduler is out of reach
        self.unfit: dict[str, str] = {}  # why each worker is not used, by its address
        self.changes = Notifier()
        self.queue = WaitQueue()
        self._hub = hub
        self._read_settings = read_settings
        self._settings = ClusterSettings()  # as of the latest poll
        self._hub_context = HubContext(self._current_scheduler, port, self.changes)
        self._scheduler: Scheduler | None = None
        self._connected_at = 0.0
        self._machines: dict[str, Machine] = {}  # by name. Lost ones stay, for their `last_seen`
        self._followed: set[str] = set()  # the workers for which `_follow_worker` is running
        self._unsurveyed: set[str] | None = None  # the first poll's workers that are neither ready nor unfit yet
        self._wanted = anyio.Event()

    async def run(self) -> None:
        """Wait until a machine is first wanted, and then stay connected for good, reconnecting after any failure."""
        await self._wanted.wait()
        async with background() as tasks:
            while True:
                try:
                    await self._follow_scheduler(tasks)
                except Exception as error:
                    self.scheduler_error, self._unsurveyed = _describe_error(error, self.scheduler_error), set()
                    self.changes.announce()
                    await anyio.sleep(_SURVEY_SECONDS)

    async def release(self) -> None:
        """Ask each machine to end this hub's processes. If one is slow, its guard ends them when the lease expires."""
        with anyio.move_on_after(_RELEASE_SECONDS):
            async with anyio.create_task_group() as tasks:
                for machine in self.machines:
                    tasks.start_soon(machine.release)
        self.lose_all()

    def lose_all(self) -> None:
        for machine in self._machines.values():
            machine.lose()

    @property
    def machines(self) -> list[Machine]:
        """The machines that are ready, sorted by name."""
        return [machine for _, machine in sorted(self._machines.items()) if machine.is_ready]

    def find(self, name: str) -> Machine | None:
        machine = self._machines.get(name)
        return machine if machine and machine.is_ready else None

    async def survey(self) -> None:
        """Wait until the scheduler has been tried once, and each worker that it first listed is ready or unfit."""
        self._wanted.set()
        await self.changes.until(lambda: self._unsurveyed == set())

    async def reach(self, name: str) -> Machine:
        """Return a machine, waiting for the first survey if need be. Raise `MachineAwayError` if it is not ready."""
        self._wanted.set()
        await self.changes.until(lambda: self.find(name) or self._unsurveyed == set())
        if machine := self.find(name):
            return machine
        raise MachineAwayError(self.explain_absence(name))

    def explain_absence(self, name: str) -> str:
        outlook = f"After {self._settings.patience:g} s of that, its work goes on elsewhere."
        return f"The machine {name} is away. {self.scheduler_error or outlook}"

    def explain_no_machines(self) -> str:
        unfit = (f" {address}: {reason}" for address, reason in list(self.unfit.items())[:3])
        return self.scheduler_error or f"The cluster has no machine that is fit.{''.join(unfit)}"

    def has_given_up(self, name: str) -> bool:
        """Whether a machine has been silent for `patience`.

        Only time in which the scheduler answered counts, since otherwise it may be the hub that is cut off.
        """
        if self.find(name) or not self._scheduler:
            return False
        last_seen = max(self._connected_at, lost.last_seen if (lost := self._machines.get(name)) else 0)
        return anyio.current_time() - last_seen >= self._settings.patience

    def _current_scheduler(self) -> "Scheduler":
        if not self._scheduler:
            raise MachineAwayError(self.scheduler_error or "The scheduler is out of reach.")
        return self._scheduler

    async def _reload_settings(self) -> ClusterSettings:
        """Read the connection's settings again. An edit must apply even while the hub is otherwise idle."""
        self._settings = (await self._read_settings()).cluster.connection
        return self._settings

    async def _follow_scheduler(self, tasks: TaskGroup) -> None:
        """Connect to the scheduler and poll its workers, until the connection's settings change."""
        if not (settings := await self._reload_settings()).scheduler:
            self.lose_all()
            raise HerdsmanError(Code.NOT_FOUND, "No `scheduler` is set under [cluster].")
        check_dask()
        await anyio.to_thread.run_sync(importlib.import_module, "herdsman.adapters.cluster.scheduler")
        from herdsman.adapters.cluster.scheduler import Scheduler

        async with Scheduler.connect(settings) as scheduler:
            self._scheduler, self._connected_at, self.scheduler_error = scheduler, anyio.current_time(), None
            try:
                while await self._reload_settings() == settings:
                    self._sync_workers(set(await scheduler.workers()), tasks)
                    await anyio.sleep(_SURVEY_SECONDS)
            finally:
                self._scheduler = None

    def _sync_workers(self, workers: set[str], tasks: TaskGroup) -> None:
        for machine in self._machines.values():
            if machine.address not in workers:
                machine.lose()
        self.unfit = {address: reason for address, reason in self.unfit.items() if address in workers}
        for address in workers - self._followed:
            self._followed.add(address)
            tasks.start_soon(self._follow_worker, address)
        if self._unsurveyed is None:
            self._unsurveyed = workers
            self.changes.announce()

    async def _follow_worker(self, address: str) -> None:
        """Lease a worker and serve it until it is lost, or record why it is unfit. The next poll tries it again."""
        try:
            grant = await self._acquire_lease(address)
            async with background() as tasks:
                self._machines[grant.machine] = machine = Machine(address, grant, self._hub_context, tasks)
                self.unfit.pop(address, None)
                tasks.start_soon(self._mark_surveyed_when_ready, machine)
                await machine.run_until_lost(self._settings.patience)
        except Exception as error:
            self.unfit[address] = _describe_error(error, self.unfit.get(address))
            self._mark_surveyed(address)
            await anyio.sleep(_UNFIT_RETRY_SECONDS)
        finally:
            self._followed.discard(address)
            self._mark_surveyed(address)

    async def _acquire_lease(self, address: str) -> worker_lease.LeaseGrant:
        if not is_safe(address):
            raise HerdsmanError(Code.UNSAFE, "It listens beyond loopback with no TLS. Start it with certificates.")
        scheduler = self._current_scheduler()
        with anyio.move_on_after(_REGISTRATION_SECONDS):
            # Dask only warns of a version mismatch. This call runs none of Herdsman's code, so any version answers it.
            if (version := await scheduler.run(address, importlib.metadata.version, "herdsman")) != __version__:
                message = f"It has Herdsman {version}, and the hub {__version__}. Install the same, and restart it."
                raise HerdsmanError(Code.CONFLICT, message)
            grant: worker_lease.LeaseGrant | str = await scheduler.run(
                address, worker_lease.register_hub, self._hub, self._settings.patience
            )
            if isinstance(grant, str):
                raise HerdsmanError(Code.CONFLICT, grant)
            if namesake := self.find(grant.machine):
                advice = f"If its home is a copy, delete {namesake.home.machine_name} there."
                raise HerdsmanError(Code.CONFLICT, f"{namesake.address} is called {namesake.name} too. {advice}")
            return grant
        raise MachineAwayError(f"It did not answer in {_REGISTRATION_SECONDS} s.")

    async def _mark_surveyed_when_ready(self, machine: Machine) -> None:
        await self.changes.until(lambda: machine.is_ready)
        self._mark_surveyed(machine.address)

    def _mark_surveyed(self, address: str) -> None:
        if self._unsurveyed:
            self._unsurveyed.discard(address)
        self.changes.announce()


def _describe_error(error: Exception, last: str | None) -> str:
    """Describe any error, so that a fault of the cluster, even a broken install of Dask, cannot stop the hub.

    An unexpected error is logged, unless it repeats the `last` one.
    """
    if isinstance(error, HerdsmanError):
        return error.message
    if (description := f"Dask failed unexpectedly: {one_line(repr(error), 300)}.") != last:
        log.warning("cluster.failed", exc_info=error)
    return description
