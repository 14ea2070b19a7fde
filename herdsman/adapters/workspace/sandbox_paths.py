"""Decides which paths a sandboxed process gets: its folder, as much of Git as its job needs, and none of the hub's.

In `.git`, the rules name what is writable and not what is protected, since a missing file, such as `commondir`, cannot
be mounted over.
"""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from string import Template

import anyio

import herdsman
from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.process.child import Context
from herdsman.adapters.process.sandbox import Access, Sandbox, find_bubblewrap
from herdsman.adapters.workspace.host import Host
from herdsman.settings.home import Home
from herdsman.settings.sources import PROJECT_FOLDER

# The sockets of systemd, Docker, tmux and the SSH agent lie in these, and a read-only mount does not block a socket.
_PRIVATE = ("/tmp", "/run", "$TMPDIR", "$XDG_RUNTIME_DIR")
_GH_LOGIN = ("~/.config/gh", "$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR")
_GH_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_FOR_COMMITS = ("objects", "refs/heads", "logs", "reftable", "lfs", "rr-cache")
# These files lead Git to a worktree's settings, which name programs that the hub's own Git commands would run too.
_CONFIG_POINTERS = ("commondir", "gitdir", "config.worktree")


class SandboxJob(Enum):
    """What a process is there to do, which decides what it may write."""

    READ = auto()
    BUILD = auto()  # changes files, and makes no commit
    COMMIT = auto()


@dataclass(frozen=True)
class SandboxRules:
    job: SandboxJob
    cache: str  # processes with the same name here share their caches
    writable: Sequence[str]  # as in the settings or the catalog. A path that ends in a slash is made if missing


def without_github_login(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _GH_TOKENS}


async def sandboxed_context(
    context: Context, folder: Path, host: Host, rules: SandboxRules, readable: Sequence[Path]
) -> Context:
    """Return `context` with a sandbox for `folder`, and caches of its own. Raise if no sandbox can be made."""
    program, environment = await find_bubblewrap(context.environment), context.environment
    home, cache = host.home, host.home.caches / (host.file_prefix + rules.cache)
    try:
        git_dirs, hooks = await Checkout(folder).git_dirs(), await Checkout(folder).hooks_folder()
    except GitError:  # the folder is in no repository
        git_dirs, hooks = [], folder / ".git"

    def build() -> Sandbox:
        paths = _machine_paths(home, cache, rules, environment) | _folder_paths(folder, rules.job, git_dirs, hooks)
        return Sandbox(program, paths | {home.path: Access.HIDDEN}, [*_startup_paths(environment), *readable])

    # In the usual caches, the process could plant code that the person's own programs would run.
    caches = {"XDG_CACHE_HOME": str(cache), "npm_config_cache": str(cache / "npm")}
    return Context({**environment, **caches}, context.mark, await anyio.to_thread.run_sync(build))


def folders_for_commits(git_dirs: list[Path]) -> list[Path]:
    """Return the parts of a linked worktree's Git folders that a commit writes to. A primary checkout gets none."""
    if len(git_dirs) < 2:
        return []
    own, shared = git_dirs
    return [own, *(folder for name in _FOR_COMMITS if (folder := shared / name).is_dir())]


def _machine_paths(home: Home, cache: Path, rules: SandboxRules, environment: Mapping[str, str]) -> dict[Path, Access]:
    for folder in (cache, *_expanded([name for name in rules.writable if name.endswith("/")], environment)):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in _expanded(_GH_LOGIN, environment):  # what is missing cannot be hidden, and a login may come later
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return {
        **dict.fromkeys(_expanded(_PRIVATE, environment), Access.PRIVATE),
        **dict.fromkeys(_expanded(_GH_LOGIN, environment), Access.HIDDEN),
        **dict.fromkeys([home.worktrees, home.harnesses], Access.READ),
        **dict.fromkeys([cache, *_expanded(rules.writable, environment)], Access.WRITE),
    }


def _folder_paths(folder: Path, job: SandboxJob, git_dirs: list[Path], hooks: Path) -> dict[Path, Access]:
    """Decide the access to the folder and to its Git folders.

    A primary checkout's Git folder stays read-only, which rules out commits: its index lies beside the repository's
    settings.
    """
    paths = {folder: Access.READ if job is SandboxJob.READ else Access.WRITE}
    if len(git_dirs) < 2:
        return paths | dict.fromkeys([*git_dirs, hooks, folder / ".git", folder / PROJECT_FOLDER], Access.READ)
    own, shared = git_dirs
    paths |= dict.fromkeys([shared, folder / ".git"], Access.READ)
    if job is not SandboxJob.READ:
        (own / "config.worktree").touch()  # what is missing cannot be protected
        paths |= {own: Access.WRITE, **dict.fromkeys((own / name for name in _CONFIG_POINTERS), Access.READ)}
    if job is SandboxJob.COMMIT:
        paths |= dict.fromkeys(folders_for_commits(git_dirs), Access.WRITE)
    return paths


def _startup_paths(environment: Mapping[str, str]) -> Iterator[Path]:
    """Yield the paths that programs need in order to start, in case they lie in a private folder."""
    yield from (Path("/etc/resolv.conf"), Path(sys.prefix), Path(sys.base_prefix), Path(herdsman.__file__).parents[1])
    yield from _expanded(["~"], environment)
    for folder in _expanded(environment.get("PATH", "").split(os.pathsep), environment):
        yield from (folder, folder.parent) if folder.name == "bin" else (folder,)


def _expanded(names: Sequence[str], environment: Mapping[str, str]) -> Iterator[Path]:
    """Expand `~` and variables in each path. Skip a path that is relative, or names a variable that is not set."""
    variables = {"HOME": str(Path.home())} | {name: value for name, value in environment.items() if value}
    for name in names:
        template = Template(f"$HOME{name[1:]}" if name.partition("/")[0] == "~" else name)
        is_whole = set(template.get_identifiers()) <= variables.keys()
        if is_whole and (path := Path(template.safe_substitute(variables))).is_absolute():
            yield path
