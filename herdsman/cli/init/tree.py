"""Reads a project as a fresh worktree would have it. An unreadable or malformed file counts as empty."""

import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio

from herdsman.adapters.git.command import run_git
from herdsman.adapters.git.location import Location
from herdsman.adapters.git.repository import Repository
from herdsman.model.fixed_limits import MIB


@dataclass(frozen=True)
class Tree:
    location: Location
    names: frozenset[str]  # the paths of its files, relative to the root
    has_commit: bool

    def existing(self, *names: str) -> list[str]:
        """Return the `names` that are files of the tree, in the order given."""
        return [name for name in names if name in self.names]

    def text(self, name: str) -> str:
        path = self.location.root / name
        with suppress(OSError):
            if name in self.names and path.is_file():
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    return file.read(MIB)
        return ""

    def parsed(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            return table_in(parse(self.text(name)))
        except (ValueError, RecursionError):
            return {}

    async def unignored(self, patterns: Iterable[str]) -> list[str]:
        """Return the .gitignore `patterns` whose files would show as untracked in a fresh worktree."""
        samples = {each: each.replace("*", "x") + ("x" if each.endswith("/") else "") for each in patterns}
        if not samples:
            return []
        # Ask Git in an empty folder. The checkout may have uncommitted rules, or a virtualenv that ignores itself.
        with tempfile.TemporaryDirectory() as empty:
            await anyio.Path(empty, ".gitignore").write_bytes(os.fsencode(await self._ignore_rules()))
            repository = (f"--git-dir={self.location.git_dir}", "--work-tree=.")
            found = await run_git(
                Path(empty), *repository, "check-ignore", "--no-index", *samples.values(), accept=(0, 1)
            )
        accounted_for = {*found.text.splitlines(), *self.names}
        return [pattern for pattern, sample in samples.items() if sample not in accounted_for]

    async def _ignore_rules(self) -> str:
        if self.has_commit and ".gitignore" in self.names:
            return (await run_git(self.location.root, "cat-file", "blob", "HEAD:.gitignore")).text
        return self.text(".gitignore")


async def read_tree(location: Location) -> Tree:
    """List the committed files. Before the first commit, list the files that it is likely to hold."""
    has_commit = bool(await Repository(location.root).resolve("HEAD"))
    committed = ("ls-tree", "-r", "-z", "--name-only", "HEAD")
    to_be_committed = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    listed = await run_git(location.root, *(committed if has_commit else to_be_committed))
    return Tree(location, frozenset(listed.fields), has_commit)


def table_in(value: object, *keys: str) -> dict[str, Any]:
    """Return the nested table at `keys`, or an empty one if the manifest has anything else there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
