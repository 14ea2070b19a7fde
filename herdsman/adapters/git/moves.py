"""Finds a branch that was renamed, and links worktrees to a repository that was moved."""

import os
import re
from pathlib import Path

from herdsman.adapters.git.command import BRANCHES, run_git
from herdsman.adapters.git.folders import worktree_named_by
from herdsman.adapters.git.repository import Repository

_RENAMED = "Branch: renamed"
_RENAME = re.compile(rf"^(\S+)@\{{(\d+)\}} {_RENAMED} {BRANCHES}(\S+) to {BRANCHES}(\S+)$", re.MULTILINE | re.ASCII)


async def new_name_of(repository: Repository, branch: str, since: float = 0) -> str | None:
    """Return what a branch is called now, if `git branch --move` has renamed it since that time."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gD %gs")
    listed = await run_git(repository.root, "log", *options, f"--grep-reflog=^{_RENAMED}", f"--glob={BRANCHES}*", "--")
    last_name: dict[str, str] = {}
    for ref, time, old, new in _RENAME.findall(listed.text):  # newest first
        # A reflog moves with its branch. A copy of the branch has it too, but was never renamed to its own name.
        if last_name.setdefault(ref, new) == ref.removeprefix(BRANCHES) and old == branch and int(time) >= int(since):
            return last_name[ref]
    return None


def linked_worktrees(git_dir: Path) -> dict[Path, Path]:
    """Map each worktree that a repository has on record to that worktree's own Git folder."""
    return {folder: own for own in git_dir.glob("worktrees/*") if (folder := worktree_named_by(own))}


def relink(git_dir: Path, below: Path) -> None:
    """Point the worktrees below a folder at their repository's new place.

    `git worktree repair` would do this too, but also to the person's own worktrees.
    """
    for folder, own in linked_worktrees(git_dir).items():
        if folder.is_relative_to(below.resolve()) and (link := folder / ".git").is_file():
            link.write_bytes(b"gitdir: " + os.fsencode(own) + b"\n")
