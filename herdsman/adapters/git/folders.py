"""Follows the files by which a checkout and its Git folder point at each other, without running Git."""

import os
from contextlib import suppress
from pathlib import Path


def git_dir_of(folder: Path) -> Path:
    """Return the Git folder that a checkout's `.git` is or points at. With no `.git`, return the folder itself."""
    link = folder / ".git"
    with suppress(OSError, ValueError):  # Git itself says what is wrong with such a folder
        if link.is_file():
            folder /= _read_path(link).removeprefix("gitdir: ")
        elif link.is_dir():
            folder = link
        folder = Path(os.path.realpath(folder))
    return folder


def is_git_dir(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")  # noqa: PTH112, PTH113


def worktree_named_by(git_dir: Path) -> Path | None:
    """Return the worktree that a linked worktree's own Git folder points back at."""
    back_link = git_dir / "gitdir"
    return (git_dir / _read_path(back_link)).parent.resolve() if back_link.is_file() else None


def git_dir_naming(worktree: Path, common: Path) -> Path | None:
    """Find a linked worktree's own Git folder from the shared one, which works even if the worktree is gone."""
    resolved = worktree.resolve()
    return next((each for each in common.glob("worktrees/*") if worktree_named_by(each) == resolved), None)


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).removesuffix("\n")
