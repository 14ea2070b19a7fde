"""Shares the keys of an unlocked git-crypt repository with a worktree. It looks for them in each one's Git folder."""

from pathlib import Path

_KEYS = "git-crypt/keys"


def keys_in(git_dir: Path) -> list[Path]:
    """List the key files, each named after its key. A locked repository has none."""
    return list((git_dir / _KEYS).glob("*"))


def link_keys(keys: list[Path], git_dir: Path) -> None:
    # One link a key. Through a link to their folder, `git-crypt lock` in the worktree would delete the person's own.
    (git_dir / _KEYS).mkdir(parents=True)
    for key in keys:
        (git_dir / _KEYS / key.name).symlink_to(key)
