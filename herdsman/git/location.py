"""Finds the repository that a folder belongs to."""

from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.git.command import GitError, run_git
from herdsman.git.repository import Repository
from herdsman.git.worktrees import Worktrees


@dataclass(frozen=True)
class Location:
    git_dir: Path  # shared by all worktrees, so it is the repository's identity
    root: Path  # the primary checkout


async def locate(folder: Path) -> Location | None:
    """The same answer from any worktree, subfolder or symlink. None outside a repository."""
    paths = ("--path-format=absolute", "--git-common-dir", "--git-dir")
    try:
        inside, common, own = (await run_git(folder, "rev-parse", "--is-inside-work-tree", *paths)).text.split("\n")
    except GitError as error:
        if "not a git repository" in error.message:
            return None
        raise
    git_dir = Path(await anyio.Path(common).resolve())
    if inside == "true" and own == common:
        # The inventory would name the Git folder instead, where that lies elsewhere, as a submodule's does.
        return Location(git_dir, Path((await run_git(folder, "rev-parse", "--show-toplevel")).text))

    primary, *linked = await Worktrees(folder).entries()
    if primary.bare and (branch := await Repository(git_dir).primary_branch()):
        primary = next((entry for entry in linked if entry.branch == branch and not entry.prunable), primary)
    return Location(git_dir, primary.path)
