"""A machine's bare clone of a project. Its worktrees' branches are in refs/heads, and the hub's in refs/remotes."""

import os
import re
import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import BRANCHES, run_git
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.workspace.snapshots import create_worktree, take_snapshot
from herdsman.model.names import collide

_REMOTE = "origin"
# Git looks here for a name that is not a local branch, so `git merge main` works as it does on the hub's machine.
_MIRRORED = "refs/remotes/"
_SPECIAL = re.compile(rb"[\\*?[ \r]")  # in a gitignore pattern


@dataclass(frozen=True)
class Origin:
    """The remote through which a clone and the hub exchange commits, and the Git settings that the clone needs."""

    url: str
    object_format: str
    settings: Mapping[str, str]


class Clone:
    def __init__(self, root: Path) -> None:
        self.repository = Repository(root)
        self._remote = self.repository.remote(_REMOTE, os.environ)
        self._origin: Origin | None = None

    async def lacking(self, origin: Origin, commits: Collection[str]) -> set[str]:
        """Return the commits that the clone has yet to fetch. Create the clone first, if it is missing."""
        root = self.repository.root
        if origin != self._origin or not await anyio.Path(root).exists():
            await anyio.Path(root).mkdir(parents=True, exist_ok=True)
            await run_git(root, "init", "--quiet", "--bare", f"--object-format={origin.object_format}")
            for key, value in {f"remote.{_REMOTE}.url": origin.url, **origin.settings}.items():
                await run_git(root, "config", "--replace-all", "--", key, value)
            self._origin = origin
        # A commit counts only if a ref reaches it: an interrupted fetch leaves commits without their files.
        found = await run_git(root, "rev-list", "--no-walk", "--ignore-missing", *commits, "--")
        loose = await run_git(root, "rev-list", "--ignore-missing", *commits, "--not", "--all", "--", accept=(0, 128))
        return set(commits) if loose.status else set(commits) - (set(found.text.split()) - set(loose.text.split()))

    async def collect(self, ref: str) -> None:
        """Fetch the commits that the hub has published under `ref`."""
        await self._remote.collect(ref, "refs/herdsman/supplied")

    async def mirror(self, heads: Mapping[str, str]) -> None:
        """Make the clone's copies of the hub's branches exactly `heads`."""
        await self._set_aside([name for name in await self.repository.branches() if name in heads])
        known = await self.repository.refs(_MIRRORED)
        for name in known.keys() - heads.keys():
            await self.repository.delete_ref(_MIRRORED + name)
        for name, head in heads.items() - known.items():
            await self.repository.set_ref(_MIRRORED + name, head)

    def ignore(self, names: Iterable[str]) -> None:
        """Have Git ignore these files in all worktrees, for good. The person's own ignore rules may not travel."""
        (file := self.repository.root / "info/exclude").parent.mkdir(exist_ok=True)
        rules = {b"/" + _SPECIAL.sub(rb"\\\g<0>", os.fsencode(name)).replace(b"\n", b"?") for name in names}
        with file.open("a+b") as excluded:
            excluded.seek(0)
            excluded.writelines(rule + b"\n" for rule in sorted(rules - set(excluded.read().split(b"\n"))))

    async def add_worktree(self, path: Path, branch: str, head: str, snapshot: str | None, *, sandboxed: bool) -> None:
        """Add a worktree for a branch at `head`, and restore a snapshot in it."""
        await self.repository.worktrees.discard(path)  # an earlier try may have been cut short
        await self._set_aside([name for name in await self.repository.branches() if collide(name, branch)])
        await self.repository.delete_ref(_MIRRORED + branch)
        await self.repository.move_branch(branch, head, was=None)
        await create_worktree(self.repository, path, branch, snapshot, sandboxed=sandboxed, force=True)

    async def save(self, path: Path, branch: str, ref: str, *, previous: str | None, sandboxed: bool) -> str | None:
        """Take a snapshot of a worktree, and push it to `ref` unless it is the `previous` one."""
        snapshot = await take_snapshot(self.repository, Checkout(path, sandboxed=sandboxed), branch, previous=previous)
        if snapshot and snapshot != previous:
            await self._remote.publish(snapshot, ref)
        return snapshot

    async def _set_aside(self, branches: Collection[str]) -> None:
        """Free the names of branches whose work has moved elsewhere.

        Their worktrees are detached and their heads kept under another ref, as they may hold work that was never saved.
        """
        for entry in await self.repository.worktrees.entries() if branches else ():
            if entry.branch in branches and entry.head and not entry.prunable:
                await Checkout(entry.path).git("update-ref", "--no-deref", "HEAD", entry.head)
        for branch in branches:
            if head := await self.repository.head_of(branch):
                await self.repository.set_ref(f"refs/herdsman/left/{secrets.token_hex(3)}/{branch}", head)
            await self.repository.delete_ref(BRANCHES + branch)
