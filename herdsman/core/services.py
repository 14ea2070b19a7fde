"""What every use case and worker has at hand."""

import functools
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import anyio

from herdsman.adapters.cluster.fleet import Fleet
from herdsman.adapters.cluster.machine import Machine
from herdsman.adapters.cluster.worker_context import RemoteFolder
from herdsman.adapters.cluster.workspace import RemoteWorkspace
from herdsman.adapters.git.location import Location
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.github.api import Api
from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.names import RepositoryName
from herdsman.adapters.harness.selection import Programs
from herdsman.adapters.workspace.host import Host
from herdsman.adapters.workspace.interface import Scratch, Workspace
from herdsman.adapters.workspace.scratch import LocalScratch
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.policy.rulebook import ProjectConfig, read_rulebook
from herdsman.settings.cluster import Job
from herdsman.settings.home import Address, Home
from herdsman.settings.options import RunOptions
from herdsman.settings.schema import Settings
from herdsman.store.signals import Topic
from herdsman.store.store import Store
from herdsman.store.tables import Assignment, Project, Session
from herdsman.store.transaction import Tx

T = TypeVar("T")

_STARTS_AT_ONCE = max(3, os.cpu_count() or 0)


class Environments:
    """The environment of the command that started each tree of sessions. It holds secrets, so it is never stored."""

    def __init__(self) -> None:
        self._by_origin: dict[str, Mapping[str, str]] = {}

    def remember(self, session: Session, environment: Mapping[str, str]) -> None:
        self._by_origin[session.id] = inheritable(environment)

    def of(self, session: Session) -> Mapping[str, str]:
        remembered = self._by_origin.get(session.origin_id or session.id)
        return remembered or inheritable(os.environ) | session.environment


@dataclass(frozen=True)
class Services:
    home: Home
    address: Address
    store: Store
    foreground: bool  # the person, or their service manager, runs the hub's process
    environments: Environments = field(default_factory=Environments)
    stopping: anyio.Event = field(default_factory=anyio.Event)
    recording: set[str] = field(default_factory=set)  # the sessions whose harnesses are streaming
    _repositories: dict[Path, Repository] = field(default_factory=dict)
    _apis: dict[str, Api] = field(default_factory=dict)
    _last_valid: dict[Path | None, Settings] = field(default_factory=dict)
    _locks: dict[tuple[str, ...], anyio.Lock] = field(default_factory=dict)
    _starts: dict[tuple[str | None, str], anyio.Semaphore] = field(default_factory=dict)

    @functools.cached_property
    def fleet(self) -> Fleet:
        return Fleet(self.address.hub, self.address.port, lambda: self.settings_in_force(None).cluster)

    def stop(self) -> None:
        self.home.at_work.unlink(missing_ok=True)
        self.stopping.set()
        self.store.signals.rouse_waiters()

    def check_not_stopping(self) -> None:
        if self.stopping.is_set():
            raise HerdsmanError(Code.UNAVAILABLE, "The hub was stopped. `herdsman hub start` carries on the work.")

    async def wait(self, topic: Topic, key: str, look: Callable[[Tx], T | None]) -> T:
        """`Store.until` for a caller on a connection, who is told if the hub stops first."""

        def look_unless_stopping(tx: Tx) -> T | None:
            self.check_not_stopping()
            return look(tx)

        return await self.store.until(topic, key, look_unless_stopping)

    def rulebook(self, project: Project | None) -> ProjectConfig:
        if not project:
            return read_rulebook(self.home, None)
        return read_rulebook(self.home, project.root, RunOptions(**project.options))

    def settings_in_force(self, project: Project | Location | None) -> Settings:
        """For what must go on despite a mistake in the files, which is reported elsewhere. It lifts no limit."""
        root = project.root if project else None
        with suppress(HerdsmanError):
            self._last_valid[root] = read_rulebook(self.home, root).settings
        return self._last_valid.get(root) or Settings()

    def is_sandboxed(self, project: Project | None) -> bool:
        """Where the settings have never been read, they may say so."""
        return self.settings_in_force(project).sandbox or (project.root if project else None) not in self._last_valid

    def repository(self, project: Project | Location) -> Repository:
        return self._repositories.setdefault(project.root, Repository(project.root))

    def uses_cluster(self, project: Project | Location, job: Job) -> bool:
        """A mistake in the files raises, since it must not move any work."""
        has_scheduler = bool(self.rulebook(None).settings.cluster.scheduler)
        return has_scheduler and read_rulebook(self.home, project.root).settings.cluster.wants(job)

    def workspace(self, session: Session) -> Workspace:
        return self._workspace(session.project, session.folder, session.machine)

    def worktree(self, work: Assignment) -> Workspace:
        assert work.worktree, "only an assignment that has not started lacks one"
        return self._workspace(work.project, work.worktree.path, work.worktree.machine)

    def scratch(self, project: Project, name: str, machine: Machine | None) -> Scratch:
        if machine:
            return self._workspace(project, machine.home.scratch / f"{self.address.hub}-{name}", machine.name)
        return self._workspace(project, self.home.scratch / name, None)

    def _workspace(self, project: Project | None, folder: Path, machine: str | None) -> Scratch:
        sandboxed = self.is_sandboxed(project)
        if project and machine:
            return RemoteWorkspace(self.fleet, machine, RemoteFolder(folder, project.id, sandboxed))
        host = Host(self.home, self.address.url, marks=self.mark(""))
        return LocalScratch(
            host, folder, self.repository(project) if project else Repository(folder), sandboxed=sandboxed
        )

    def github(self, name: RepositoryName, environment: Mapping[str, str]) -> GitHub:
        return GitHub(self._apis.setdefault(name.host, Api()), name, environment)

    def lock(self, *name: str) -> anyio.Lock:
        return self._locks.setdefault(name, anyio.Lock())

    def worktree_lock(self, project: Project) -> anyio.Lock:
        """Held from the look at a project's branches until the new worktree is there."""
        return self.lock("cut", project.id)

    def merge_lock(self, project: Project) -> anyio.Lock:
        """Held for a round of the project's merge queue."""
        return self.lock("merge", project.id)

    def launch_semaphore(self, machine: str | None, harness: str) -> anyio.Semaphore:
        """Many at once starve each other past the time that a start is given."""
        return self._starts.setdefault((machine, harness), anyio.Semaphore(_STARTS_AT_ONCE))

    def programs(self, session: Session, settings: Settings, *, elsewhere: bool | None = None) -> Programs:
        """The harnesses that a session can run, or can give to those that it starts."""
        elsewhere = bool(session.machine) if elsewhere is None else elsewhere
        return Programs(self.home, settings, self.environments.of(session), elsewhere=elsewhere)

    def unexpected_failure(self) -> HerdsmanError:
        return HerdsmanError(Code.UNAVAILABLE, f"The hub failed unexpectedly. The cause is in {self.home.log}.")

    def mark(self, name: str) -> str:
        """A name for a process tree that no other hub's has."""
        return f"{self.address.hub}/{name}"
