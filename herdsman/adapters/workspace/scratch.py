"""The worktree that checks run in. From one commit to the next, it keeps only what Git ignores."""

import os
import time
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import anyio

from herdsman.adapters.disk import check_room
from herdsman.adapters.git.checkout import Tracked
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.worktrees import delete, find_entry
from herdsman.adapters.workspace import junit
from herdsman.adapters.workspace.interface import Scratch
from herdsman.adapters.workspace.local import LocalWorkspace
from herdsman.model.errors import Code, TransientError

_COARSEST_FILE_CLOCK_SECONDS = 0.02


class LocalScratch(LocalWorkspace, Scratch):
    async def create(self, commit: str) -> None:
        try:
            await self._repository.worktrees.add_detached(self.path, commit, hooks=not self._sandboxed)
        except GitError as error:  # Git leaves the worktree behind if a hook fails
            await self.discard()
            await self.check_disk(error.message)
            raise

    async def discard(self) -> None:
        await self._repository.worktrees.discard(self.path)

    async def take_cases(self, name: str) -> list[junit.Case] | None:
        return await anyio.to_thread.run_sync(junit.take_cases, self.path / name)

    async def check_disk(self, complaint: str) -> None:
        temporary = Path(os.environ.get("TMPDIR") or "/tmp")
        for folder in (self.path, self._repository.root, temporary):
            await anyio.to_thread.run_sync(check_room, folder, complaint)
        if not await anyio.Path(self.path.parent).exists():
            raise TransientError(Code.UNAVAILABLE, f"{self.path.parent} was deleted, or cannot be made.")

    async def is_sound(self) -> bool:
        if await self.is_link() or not await anyio.Path(self.path, ".git").is_file():
            return False
        entry = find_entry(await self._repository.worktrees.entries(), self.path)
        if not entry or entry.branch or entry.prunable:
            return False
        try:
            return await self._checkout.is_linked_here() and not await self._checkout.operation()
        except GitError:
            return False

    async def reuse_for(self, commit: str) -> list[str] | None:
        try:
            if not await self.is_sound():
                return None
            before = await self._checkout.tracked()
            if await self._would_keep_wrong_files(before, commit):
                return None
            await self._wait_for_next_second()
            await self._checkout.overwrite_files(commit)
            ignored = await self._checkout.ignored()
            whole, folders = _to_keep(before, await self._checkout.tracked(), ignored)
            await anyio.to_thread.run_sync(_sweep, self.path, whole, folders)
            await self._checkout.detach_at(commit)
            return None if await self._checkout.uncommitted() else ignored
        except (GitError, OSError):
            return None

    async def _would_keep_wrong_files(self, tracked: list[Tracked], commit: str) -> bool:
        """Whether Git would leave stale files: it rewrites none for changed attributes, nor any hidden from status."""
        changing = await self._repository.differing_paths(await self._checkout.head(), commit)
        return any(PurePosixPath(path).name == ".gitattributes" for path in changing) or any(
            file.is_hidden_from_status for file in tracked
        )

    async def _wait_for_next_second(self) -> None:
        """Wait until new files get a later mtime than the last checkout's, if any ignored files are kept.

        Caches such as Python's take a file of the same size and the same second to be unchanged.
        """
        written = (await (await self._checkout.git_dir() / "index").stat()).st_mtime
        left = int(written) + 1 + _COARSEST_FILE_CLOCK_SECONDS - time.time()
        if left > 0 and await self._checkout.ignored():
            await anyio.sleep(min(left, 1 + _COARSEST_FILE_CLOCK_SECONDS))


def _to_keep(before: list[Tracked], tracked: list[Tracked], ignored: list[str]) -> tuple[set[str], set[str]]:
    """Return the paths to keep whole, and the folders to keep around them. A submodule's folder is kept empty."""
    # A folder goes with its last tracked file. If its cache stayed, Python would still find a package there.
    deleted = _folders_of(file.name for file in before) - _folders_of(file.name for file in tracked) - {"."}
    caches = {name for name in (each.rstrip("/") for each in ignored) if not deleted & {name, *_folders_of([name])}}
    whole = {".git", *caches, *(file.name for file in tracked if not file.is_submodule)}
    submodules = {file.name for file in tracked if file.is_submodule}
    return whole, submodules | _folders_of(whole | submodules)


def _folders_of(names: Iterable[str]) -> set[str]:
    return {str(folder) for name in names for folder in PurePosixPath(name).parents}


def _sweep(root: Path, whole: set[str], folders: set[str], prefix: str = "") -> None:
    """Delete all that is not to be kept.

    `git clean` would leave sockets, a repository made in a tracked folder, and the files in a submodule.
    """
    for name in os.listdir(root / prefix):  # noqa: PTH208
        if (path := prefix + name) in whole:
            continue
        if path in folders and not (root / path).is_symlink():
            _sweep(root, whole, folders, f"{path}/")
        else:
            delete(root / path)
