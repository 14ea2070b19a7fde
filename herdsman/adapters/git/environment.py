"""The environment variables that Git runs with in each repository, and that its hooks, filters and helpers inherit.

They are looked up by folder, so that no command can be left with those of the shell that happened to start the hub.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from herdsman.adapters.git.folders import git_dir_of

_by_git_dir: dict[Path, Mapping[str, str]] = {}


def use_environment(git_dir: Path, environment: Mapping[str, str]) -> None:
    """Run Git with these variables from now on, in a repository and in all its worktrees and submodules."""
    _by_git_dir[git_dir] = environment


def given_environment(git_dir: Path) -> Mapping[str, str] | None:
    return _by_git_dir.get(git_dir)


def environment_in(folder: Path) -> Mapping[str, str]:
    """Return the variables that were given for a checkout's repository, or else this process's own."""
    git_dir = git_dir_of(folder)
    return next(filter(None, map(given_environment, (git_dir, *git_dir.parents))), os.environ)
