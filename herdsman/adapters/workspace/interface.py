"""What the hub can do with a folder, on whichever machine that is."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from herdsman.adapters.git.worktrees import Entry
from herdsman.adapters.process.child import Child, Finished
from herdsman.adapters.process.command_factory import CommandFactory
from herdsman.adapters.process.identity import ProcessId
from herdsman.adapters.workspace.sandbox_paths import SandboxRules
from herdsman.adapters.workspace.unsaved_work import UnsavedWork

T = TypeVar("T")


@dataclass(frozen=True)
class RunEnvironment:
    """What a program is run on. `name` must be unique among a hub's process trees that run at once."""

    name: str
    inherited: Mapping[str, str]
    added: Mapping[str, str]
    sandbox: SandboxRules | None


@dataclass(frozen=True)
class Inventory:
    entry: Entry | None  # Git may still have one for a worktree that is gone
    is_present: bool


class Workspace(Protocol):
    path: Path

    @property
    def machine(self) -> str | None:
        """None for the hub's own."""

    def spawn(
        self, make_command: CommandFactory[T], run_env: RunEnvironment
    ) -> AbstractAsyncContextManager[tuple[T, Child]]:
        """Run a program for the length of a block, and give the recipe's note."""

    async def run(self, script: str, run_env: RunEnvironment, seconds: float) -> Finished: ...

    async def end_leftovers(self, name: str, root: ProcessId | None = None) -> None:
        """End what was started here under this name, by a hub that could not see to it."""

    async def free_ports(self, allotted: Mapping[int, Path]) -> int:
        """The first of a range that nothing listens on, and that no folder which is still there was given."""

    async def copy_in(self, primary: Path, patterns: Sequence[str], *, overwrite: bool) -> None:
        """Give it untracked files of the person's checkout."""

    async def exists(self) -> bool: ...

    async def is_link(self) -> bool: ...

    async def resolve(self, name: str) -> Path | None:
        """Where a path leads, once its symlinks and `..` are followed."""

    async def holds(self, name: str) -> bool: ...

    async def read(self, name: str) -> bytes: ...

    async def uncommitted(self) -> list[str]: ...

    async def branch(self) -> str | None: ...

    async def head(self) -> str | None:
        """None where Git cannot say, as before a first commit."""

    async def git_dirs(self) -> list[Path]: ...

    async def unsaved_work(self) -> UnsavedWork: ...

    async def inventory(self, branch: str) -> Inventory:
        """Whether the worktree of this branch is there. Anything less than certain raises."""

    async def remove(self) -> None: ...

    async def undo_partial_removal(self) -> None:
        """Put back what a `remove` had deleted when it was killed."""


class Scratch(Workspace, Protocol):
    """A worktree that holds nobody's work."""

    async def create(self, commit: str) -> None: ...

    async def discard(self) -> None: ...

    async def is_sound(self) -> bool:
        """Whether it is still a detached worktree of its own. If not, a Git command in it may reach the person's."""

    async def reuse_for(self, commit: str) -> list[str] | None:
        """The ignored files that it kept. None where only a new worktree can be trusted to hold exactly this commit."""
