"""Follows the files by which a checkout and its Git folder point at each other, without running Git."""

import os
from contextlib import suppress
from pathlib import Path


def git_dir_of(folder: Path) -> Path:
    """Return the Git folder that a checkout's `.git` is or points at. With no `.git`, return the folder itself."""
    entry = folder / ".git"
    with suppress(OSError, ValueError):  # Git itself says what is wrong with such a folder
        if entry.is_file():
            folder /= _read_path(entry).removeprefix("gitdir: ")
        elif entry.is_dir():
            folder = entry
        folder = Path(os.path.realpath(folder))
    return folder


def is_git_dir(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")  # noqa: PTH112, PTH113


def worktree_named_by(git_dir: Path) -> Path | None:
    """Return the worktree that a linked worktree's own Git folder points back at."""
    back_link = git_dir / "gitdir"
    return (git_dir / _read_path(back_link)).parent.resolve() if back_link.is_file() else None


def linked_worktrees(common: Path) -> dict[Path, Path]:
    """Map each worktree that a repository has on record, even one that is gone, to its own Git folder.

    `git worktree list` would have to wait while a worktree is being added.
    """
    found = {}
    for git_dir in common.glob("worktrees/*"):
        with suppress(OSError):  # it is being removed
            if worktree := worktree_named_by(git_dir):
                found[worktree] = git_dir
    return found


def git_dir_naming(worktree: Path, common: Path) -> Path | None:
    return linked_worktrees(common).get(worktree.resolve())


def link(worktree: Path, git_dir: Path) -> None:
    """Point a worktree at its own Git folder. `git worktree repair` would do so for the person's worktrees too."""
    (worktree / ".git").write_bytes(b"gitdir: " + os.fsencode(git_dir) + b"\n")


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).removesuffix("\n")
