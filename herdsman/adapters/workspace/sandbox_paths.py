"""What a sandboxed process can reach: its folder, as much of Git as its job needs, and nothing of the hub's."""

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

# Sockets lie in these: of systemd, Docker, tmux and the SSH agent. Read-only is no bar to a socket.
_PRIVATE = ("/tmp", "/run", "$TMPDIR", "$XDG_RUNTIME_DIR")
_GH_LOGIN = ("~/.config/gh", "$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR")
_GH_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_FOR_COMMITS = ("objects", "refs/heads", "logs", "reftable", "lfs", "rr-cache")
# By these Git finds a worktree's settings, and so the programs that it runs: for the hub too.
_CONFIG_POINTERS = ("commondir", "gitdir", "config.worktree")


class Job(Enum):
    READ = auto()
    BUILD = auto()  # it changes files
    COMMIT = auto()


@dataclass(frozen=True)
class SandboxRules:
    job: Job
    cache: str  # those with one name share their caches
    writable: Sequence[str]  # as written in the settings or the catalog. One that ends in a slash is made if missing


def without_github_login(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _GH_TOKENS}


async def sandboxed_context(
    context: Context, folder: Path, host: Host, rules: SandboxRules, readable: Sequence[Path]
) -> Context:
    """Raise where no sandbox can be had."""
    program, environment = await find_bubblewrap(context.environment), context.environment
    home, cache = host.home, host.home.caches / (host.file_prefix + rules.cache)
    try:
        git_dirs, hooks = await Checkout(folder).git_dirs(), await Checkout(folder).hooks_folder()
    except GitError:  # it is in no repository
        git_dirs, hooks = [], folder / ".git"

    def build() -> Sandbox:
        paths = _machine_paths(home, cache, rules, environment) | _folder_paths(folder, rules.job, git_dirs, hooks)
        return Sandbox(program, paths | {home.path: Access.HIDDEN}, [*_startup_paths(environment), *readable])

    # Where caches usually are, it could plant what the person's own programs would run.
    caches = {"XDG_CACHE_HOME": str(cache), "npm_config_cache": str(cache / "npm")}
    return Context({**environment, **caches}, context.mark, await anyio.to_thread.run_sync(build))


def folders_for_commits(git_dirs: list[Path]) -> list[Path]:
    """The parts of these that a Lead can write."""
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


def _folder_paths(folder: Path, job: Job, git_dirs: list[Path], hooks: Path) -> dict[Path, Access]:
    """A primary checkout has its index beside the repository's settings, so no commit can be made there."""
    paths = {folder: Access.READ if job is Job.READ else Access.WRITE}
    if len(git_dirs) < 2:
        return paths | dict.fromkeys([*git_dirs, hooks, folder / ".git", folder / PROJECT_FOLDER], Access.READ)
    own, shared = git_dirs
    paths |= dict.fromkeys([shared, folder / ".git"], Access.READ)
    if job is not Job.READ:
        (own / "config.worktree").touch()  # what is missing cannot be protected
        paths |= {own: Access.WRITE, **dict.fromkeys((own / name for name in _CONFIG_POINTERS), Access.READ)}
    if job is Job.COMMIT:
        paths |= dict.fromkeys(folders_for_commits(git_dirs), Access.WRITE)
    return paths


def _startup_paths(environment: Mapping[str, str]) -> Iterator[Path]:
    """What programs need to start, should it lie in a folder that is private."""
    yield from (Path("/etc/resolv.conf"), Path(sys.prefix), Path(sys.base_prefix), Path(herdsman.__file__).parents[1])
    yield from _expanded(["~"], environment)
    for folder in _expanded(environment.get("PATH", "").split(os.pathsep), environment):
        yield from (folder, folder.parent) if folder.name == "bin" else (folder,)


def _expanded(names: Sequence[str], environment: Mapping[str, str]) -> Iterator[Path]:
    """One that names a variable which is not set is left out."""
    variables = {"HOME": str(Path.home())} | {name: value for name, value in environment.items() if value}
    for name in names:
        template = Template(f"$HOME{name[1:]}" if name.partition("/")[0] == "~" else name)
        is_whole = set(template.get_identifiers()) <= variables.keys()
        if is_whole and (path := Path(template.safe_substitute(variables))).is_absolute():
            yield path
