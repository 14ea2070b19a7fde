"""A workspace on this machine."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import anyio

from herdsman.git.checkout import Checkout
from herdsman.git.command import GitError
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.limits import FILE_BYTES
from herdsman.process.child import Child, Context, Finished, run_shell, spawn
from herdsman.process.identity import ProcessId
from herdsman.process.trees import end_tree
from herdsman.workspace.confinement import open_to_commits
from herdsman.workspace.losses import Losses, find_losses


class Workspace:
    def __init__(self, path: Path, *, sandboxed: bool = False) -> None:
        """What a `sandboxed` process has written here must not run outside, by way of the hub's own Git."""
        self.path = path
        self._sandboxed = sandboxed
        self._checkout = Checkout(path, wary=sandboxed)

    def spawn(self, command: Sequence[str], context: Context) -> AbstractAsyncContextManager[Child]:
        return spawn(command, self.path, context)

    async def run(self, script: str, context: Context, seconds: float) -> Finished:
        return await run_shell(script, self.path, context, seconds)

    async def end_leftovers(self, mark: str, root: ProcessId | None = None) -> None:
        """End what was started here under this mark, by a hub that could not see to it."""
        await end_tree(mark, root)

    async def exists(self) -> bool:
        return await anyio.Path(self.path).exists()

    async def is_link(self) -> bool:
        return await anyio.Path(self.path).is_symlink()

    async def uncommitted(self) -> list[str]:
        return await self._checkout.uncommitted()

    async def branch(self) -> str | None:
        return await self._checkout.branch()

    async def head(self) -> str | None:
        """None where Git cannot say, as before a first commit."""
        try:
            return await self._checkout.head()
        except GitError:
            return None

    async def losses(self) -> Losses:
        return await find_losses(self._checkout)

    async def git_dirs(self) -> list[Path]:
        """What a commit writes to. Codex's own sandbox fails on one that is read-only in ours."""
        found = await self._checkout.git_dirs()
        return await anyio.to_thread.run_sync(open_to_commits, found) if self._sandboxed else found

    async def resolve(self, name: str) -> Path | None:
        """Where a path leads, once its symlinks and `..` are followed."""
        try:
            return Path(await anyio.Path(self.path, name).resolve())
        except (OSError, RuntimeError, ValueError):  # a loop of links, or a NUL
            return None

    async def holds(self, name: str) -> bool:
        path = await self.resolve(name)
        return path is not None and path.is_relative_to(await anyio.Path(self.path).resolve())

    async def read(self, name: str) -> bytes:
        path = anyio.Path(self.path, name)
        if not await self.holds(name):
            raise HerdsmanError(Code.DENIED, f"{name} leads outside your folder, {self.path}. Name a file inside it.")
        try:
            if not await path.is_file():
                raise HerdsmanError(Code.NOT_FOUND, f"{name} is not a file in {self.path}. Check the path.")
            async with await path.open("rb") as file:
                content = await file.read(FILE_BYTES + 1)
        except OSError as error:
            raise HerdsmanError(Code.UNAVAILABLE, f"Could not read {name}: {error.strerror}.") from error
        if len(content) > FILE_BYTES:
            raise HerdsmanError(Code.TOO_LARGE, f"{name} is larger than 1 MiB. Send a part of it, or commit it.")
        return content
