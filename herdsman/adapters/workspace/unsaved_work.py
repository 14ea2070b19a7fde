"""Finds what removing a worktree would destroy. `git worktree remove` misses most of it, even unforced."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout, Tracked
from herdsman.model.errors import join_names
from herdsman.model.text import well_formed


@dataclass(frozen=True)
class UnsavedWork:
    work: list[str]  # any of this forbids a removal
    ignored: list[str]  # a person may give these up


async def find_unsaved_work(checkout: Checkout) -> UnsavedWork:
    tracked = await checkout.tracked()
    operation = await checkout.operation()
    found = {
        "uncommitted files": await checkout.uncommitted(),
        "edits that Git is told to overlook": await _hidden_edits(checkout, tracked),
        "an unfinished Git operation": [operation] if operation else [],
        "commits on no branch": await _unreachable_commits(checkout),
        "refs of this worktree alone": await _private_refs(checkout),
        "submodules that hold files": await anyio.to_thread.run_sync(_filled_submodules, checkout.path, tracked),
        "this worktree's own clones of submodules": await _submodule_clones(checkout),
        "nested repositories": await anyio.to_thread.run_sync(_nested_repositories, checkout.path, tracked),
    }
    work = [well_formed(f"{kind}: {join_names(names)}") for kind, names in found.items() if names]
    return UnsavedWork(work, [well_formed(name) for name in await checkout.ignored()])


async def _hidden_edits(checkout: Checkout, tracked: list[Tracked]) -> list[str]:
    return [file.name for file in tracked if file.is_hidden_from_status and await _differs(checkout, file)]


async def _differs(checkout: Checkout, file: Tracked) -> bool:
    path = anyio.Path(checkout.path, file.name)
    if await path.is_symlink():
        stored = (await checkout.git("cat-file", "blob", file.blob)).text
        return not file.is_link or str(await path.readlink()) != stored
    if await path.is_file():
        return (await checkout.git("hash-object", "--", file.name)).text != file.blob
    return await path.exists()  # a sparse checkout leaves files out, which loses nothing


async def _unreachable_commits(checkout: Checkout) -> list[str]:
    elsewhere = ("--not", "--branches", "--tags", "--remotes")
    return (await checkout.git("rev-list", "--abbrev-commit", "HEAD", *elsewhere, "--")).text.split()


async def _private_refs(checkout: Checkout) -> list[str]:
    return (await checkout.git("for-each-ref", "--format=%(refname)", "refs/worktree/")).text.split()


def _filled_submodules(root: Path, tracked: list[Tracked]) -> list[str]:
    folders = (file.name for file in tracked if file.is_submodule)
    return [name for name in folders if (root / name).is_dir() and any((root / name).iterdir())]


async def _submodule_clones(checkout: Checkout) -> list[str]:
    """List the submodules' clones in the Git folder, which keep their commits even after `git submodule deinit`."""
    clones = await checkout.git_dir() / "modules"
    if not await clones.exists():
        return []
    return [f"{clones} ({join_names([clone.name async for clone in clones.iterdir()])})"]


def _nested_repositories(root: Path, tracked: list[Tracked]) -> list[str]:
    """Search the folder for repositories. `git status` shows none that is in an ignored or a tracked folder."""
    committed = {file.name for file in tracked}
    found = []
    for folder, subfolders, files in itertools.islice(os.walk(root), 1, None):
        name = os.path.relpath(folder, root)
        is_bare = "HEAD" in files and {"objects", "refs"} <= set(subfolders)
        # A bare repository that is committed is a test's fixture, and no work.
        if ".git" in subfolders + files or (is_bare and f"{name}/HEAD" not in committed):
            found.append(name)
            subfolders.clear()
    return found
