"""Finds the repository that a folder belongs to."""

from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.command import GitError, run_git
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.git.worktrees import Worktrees


@dataclass(frozen=True)
class Location:
    git_dir: Path  # shared by all worktrees, so it is the repository's identity
    root: Path  # the primary checkout


async def locate(folder: Path) -> Location | None:
    """Find a folder's repository, or None. Every worktree, subfolder and symlink of it gives the same answer."""
    paths = ("--path-format=absolute", "--git-common-dir", "--git-dir")
    try:
        found = await run_git(folder, "rev-parse", "--is-inside-work-tree", *paths, is_known=False)
    except GitError as error:
        if "not a git repository" in error.message:
            return None
        raise
    inside, common, own = found.text.split("\n")
    git_dir = Path(await anyio.Path(common).resolve())
    if inside == "true" and own == common:
        return Location(git_dir, await top_of(folder))

    primary, *linked = await Worktrees(git_dir).entries()
    if not primary.bare:
        return Location(git_dir, await top_of(primary.path))
    branch = await Repository(git_dir).primary_branch()
    checkouts = (entry for entry in linked if branch and entry.branch == branch and not entry.prunable)
    return Location(git_dir, next(checkouts, primary).path)


async def top_of(folder: Path) -> Path:
    """Return the checkout that holds a folder, or that a submodule's Git folder serves; failing that, the folder."""
    return Path((await run_git(folder, "rev-parse", "--show-toplevel", accept=(0, 128))).text or folder)
