"""Finds what removing a worktree would destroy. `git worktree remove` misses most of it, even unforced."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout, Tracked
from herdsman.adapters.git.submodules import clones_in, work_in_clone
from herdsman.model.errors import join_names
from herdsman.model.text import well_formed

DROPPED_REFS = "refs/herdsman/dropped/"
_UNSEEN = "whatever is in clones of submodules, which the sandbox keeps Herdsman from reading,"


@dataclass(frozen=True)
class UnsavedWork:
    work: list[str]  # any of this forbids a removal
    ignored: list[str]  # a person may give these up


async def find_unsaved_work(checkout: Checkout) -> UnsavedWork:
    found, git_dirs = await _in_files(checkout), await checkout.git_dirs()
    refs = {
        "commits on no branch": await _unreachable_commits(checkout),
        "refs of this worktree alone": await _private_refs(checkout),
    }
    clones = await work_in_submodule_clones(git_dirs[0], git_dirs[-1], sandboxed=checkout.sandboxed)
    work = [*found.work, *_described(refs), *clones]
    return UnsavedWork([*map(well_formed, work)], [*map(well_formed, found.ignored)])


async def work_in_submodule_clones(git_dir: Path, common: Path | None = None, *, sandboxed: bool = False) -> list[str]:
    """Describe what is only in the clones of submodules that a worktree's Git folder holds."""
    clones = await anyio.to_thread.run_sync(clones_in, git_dir)
    if sandboxed:
        return _described({f"{_UNSEEN} in {git_dir / 'modules'}": list(clones)})
    return [
        f"in the submodule {name}, {work}"
        for name, clone in clones.items()
        for work in await work_in_clone(clone, common / "modules" / name if common else None)
    ]


async def _in_files(checkout: Checkout) -> UnsavedWork:
    """Find the unsaved work in a checkout's folder, and in those of its submodules at any depth."""
    tracked, operation = await checkout.tracked(), await checkout.operation()
    filled = await anyio.to_thread.run_sync(_filled_submodules, checkout.path, tracked)
    checked_out = [] if checkout.sandboxed else await _checked_out(checkout, filled)
    found = {
        "uncommitted files": await checkout.uncommitted(),
        "edits that Git is told to overlook": await _hidden_edits(checkout, tracked),
        "an unfinished Git operation": [operation] if operation else [],
        "files in the folders of submodules": [name for name in filled if name not in checked_out],
        "nested repositories": await anyio.to_thread.run_sync(
            _nested_repositories, checkout.path, tracked, checked_out
        ),
    }
    work, ignored = _described(found), await checkout.ignored()
    for name in checked_out:
        inner = await _in_files(Checkout(checkout.path / name))
        work += [f"in the submodule {name}, {each}" for each in inner.work]
        ignored += [f"{name}/{each}" for each in inner.ignored]
        if await anyio.Path(clone := checkout.path / name / ".git").is_dir():  # it was cloned there by hand
            work += [f"in the submodule {name}, {each}" for each in await work_in_clone(clone)]
            work += await work_in_submodule_clones(clone)
    return UnsavedWork(work, ignored)


def _described(found: dict[str, list[str]]) -> list[str]:
    return [f"{kind}: {join_names(names)}" for kind, names in found.items() if names]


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
    elsewhere = ("--not", "--branches", "--tags", "--remotes", f"--glob={DROPPED_REFS}*")
    return (await checkout.git("rev-list", "--abbrev-commit", "HEAD", *elsewhere, "--")).text.split()


async def _private_refs(checkout: Checkout) -> list[str]:
    return (await checkout.git("for-each-ref", "--format=%(refname)", "refs/worktree/")).text.split()


def _filled_submodules(root: Path, tracked: list[Tracked]) -> list[str]:
    folders = (file.name for file in tracked if file.is_submodule)
    return [name for name in folders if (root / name).is_dir() and any((root / name).iterdir())]


async def _checked_out(checkout: Checkout, submodules: list[str]) -> list[str]:
    """List the submodules whose folders are checkouts. In any other, Git would answer for the repository around it."""
    folders = {name: anyio.Path(checkout.path, name) for name in submodules}
    return [
        name for name, folder in folders.items() if await (folder / ".git").exists() and not await folder.is_symlink()
    ]


def _nested_repositories(root: Path, tracked: list[Tracked], submodules: list[str]) -> list[str]:
    """Search the folder for repositories. `git status` shows none that is in an ignored or a tracked folder."""
    committed = {file.name for file in tracked}
    found = []
    for folder, subfolders, files in itertools.islice(os.walk(root), 1, None):
        name = os.path.relpath(folder, root)
        is_bare = "HEAD" in files and {"objects", "refs"} <= set(subfolders)
        if name in (".git", *submodules):
            subfolders.clear()
        # A bare repository that is committed is a test's fixture, and no work.
        elif ".git" in subfolders + files or (is_bare and f"{name}/HEAD" not in committed):
            found.append(name)
            subfolders.clear()
    return found
