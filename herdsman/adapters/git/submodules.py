"""Finds the commits that only a worktree's own clones of its submodules have.

Worktrees share no submodule. Each keeps its clones under `modules` in its own Git folder, and they are deleted with it.
A commit outlasts that if one of the clone's remote-tracking refs reaches it, or a ref of the primary checkout's clone.
"""

import os
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import in_batches, run_git
from herdsman.adapters.git.folders import git_dir_of, is_git_dir

_STASH = "refs/stash"


async def exists_outside(checkout: Checkout, path: str, commit: str) -> bool:
    """Whether a commit of the submodule at `path` is known to exist outside a worktree.

    The clones of a sandboxed worktree are not asked, since Git would obey the settings that an agent wrote there.
    """
    git_dirs, name = await checkout.git_dirs(), await _name_of(checkout, path)
    if await _reaches(git_dirs[-1] / "modules" / name, commit, "--all"):
        return True
    if checkout.sandboxed:
        return False
    filled = await anyio.to_thread.run_sync(git_dir_of, checkout.path / path)
    return await _reaches(filled, commit, "--remotes") or await _reaches(
        git_dirs[0] / "modules" / name, commit, "--remotes"
    )


def clones_in(git_dir: Path) -> dict[str, Path]:
    """Map the name of each submodule to its clone in a Git folder. `a/modules/b` is `b` inside `a`.

    A clone stays there after `git submodule deinit` or `git rm`.
    """
    clones, store = {}, git_dir / "modules"
    for folder, subfolders, _ in os.walk(store):
        if is_git_dir(Path(folder)):
            clones[os.path.relpath(folder, store)] = Path(folder)
            subfolders[:] = [name for name in subfolders if name == "modules"]
    return clones


async def work_in_clone(clone: Path, primary_clone: Path | None = None) -> list[str]:
    """Describe the commits and the stash that deleting a clone would lose. The `primary_clone` need not exist."""
    work = []
    unpushed = await _commits(clone, f"--exclude={_STASH}", "--all", "--not", "--remotes")
    if own := await _not_reached(primary_clone, unpushed, "--all") if primary_clone else unpushed:
        work.append(f"commits that are not pushed, such as {own[0][:12]}")
    if await _commits(clone, "--no-walk", _STASH):
        work.append("a stash")
    if await anext(anyio.Path(clone).glob("worktrees/*"), None):
        work.append("worktrees of its own")
    return work


async def registered(folder: Path, commit: str | None = None) -> dict[str, str]:
    """Map each submodule's path to its name, as the .gitmodules of a checkout or of a commit has them."""
    source = f"--blob={commit}:.gitmodules" if commit else "--file=.gitmodules"
    options = ("-z", source, "--get-regexp", r"^submodule\..*\.path$")
    entries = (
        field.partition("\n") for field in (await run_git(folder, "config", *options, accept=(0, 1, 128))).fields
    )
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in entries}


async def _name_of(checkout: Checkout, path: str) -> str:
    """Return a submodule's name, which is its path unless it was moved or named."""
    name = (await registered(checkout.path)).get(path, path)
    return path if name.startswith("/") or ".." in name.split("/") else name  # Git ignores such a name too


async def _reaches(clone: Path, commit: str, refs: str) -> bool:
    return not await _not_reached(clone, [commit], refs)


async def _not_reached(clone: Path, commits: list[str], refs: str) -> list[str]:
    """Return the commits that a clone lacks, or that these of its refs do not reach."""
    if not await anyio.to_thread.run_sync(is_git_dir, clone):
        return commits
    reached = set[str]()
    for batch in in_batches(commits):
        present = set(await _commits(clone, "--no-walk", *batch))
        reached |= present.difference(await _commits(clone, *batch, "--not", refs))
    return [commit for commit in commits if commit not in reached]


async def _commits(clone: Path, *revisions: str) -> list[str]:
    here = ("--git-dir=.", "--work-tree=.")  # or Git fails on a clone whose checkout is gone
    return (await run_git(clone, *here, "rev-list", "--ignore-missing", *revisions, "--")).text.split()
