"""What a job is given when it runs on a machine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from herdsman.adapters.cluster.clone import Clone
from herdsman.adapters.workspace.host import Host
from herdsman.adapters.workspace.scratch import LocalScratch

if TYPE_CHECKING:
    from distributed import Worker


@dataclass(frozen=True)
class RemoteFolder:
    """A folder on a machine."""

    path: Path
    project_id: str
    sandboxed: bool


@dataclass(frozen=True)
class WorkerContext:
    """The state of one lease on its machine: the first argument of every job."""

    host: Host
    worker: "Worker"
    held_slots: set[str] = field(default_factory=set)  # by reservation
    _clones: dict[str, Clone] = field(default_factory=dict)

    def clone(self, project_id: str) -> Clone:
        root = self.host.home.clones / (self.host.file_prefix + project_id)
        return self._clones.setdefault(project_id, Clone(root))

    def workspace(self, folder: RemoteFolder) -> LocalScratch:
        return LocalScratch(
            self.host, folder.path, self.clone(folder.project_id).repository, sandboxed=folder.sandboxed
        )
