"""Names what Git and its tools would lack in a new worktree of a repository, before any work starts."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.command import GitError, run_git
from herdsman.adapters.git.folders import git_dir_of
from herdsman.adapters.git.git_crypt import keys_in
from herdsman.adapters.git.submodules import registered
from herdsman.model.errors import join_names
from herdsman.model.text import escape_terminal, well_formed
from herdsman.settings.schema import WorktreeSettings

_FILTER_ATTRIBUTE = re.compile(r"^[^#\n].*\sfilter=([\w-]+)", re.MULTILINE)
_FILTER_SETTING = re.compile(r"filter\.([\w-]+)\.(?:process|clean|smudge)")
_PLAIN_PROGRAM = re.compile(r"[\w./+@ -]+")  # of anything else, only the shell can tell what it runs
_INCLUDE_BY_FOLDER = re.compile(r"includeif\.gitdir(?:/i)?:(.*)\.path")


async def worktree_warnings(
    root: Path, environment: Mapping[str, str], settings: WorktreeSettings, *, on_cluster: bool = False
) -> list[str]:
    """Return a warning, with its cure, for each thing that a new worktree of this primary checkout would lack."""
    try:
        primary = await _Primary.read(root, environment)
        warnings = [
            *await _filters(primary, on_cluster=on_cluster),
            *await _hooks(primary, settings),
            *await _submodules(primary, settings),
            *await _sparse_checkout(primary),
            *await anyio.to_thread.run_sync(_includes, primary),
        ]
    except GitError as error:
        warnings = [f"Git could not say what a new worktree needs. {error.message}"]
    return [escape_terminal(well_formed(warning)) for warning in warnings]


@dataclass(frozen=True)
class _Setting:
    file: Path
    key: str
    value: str


@dataclass(frozen=True)
class _Primary:
    """The primary checkout, as Git sees it with the person's environment."""

    root: Path
    environment: Mapping[str, str]
    settings: list[_Setting]

    @classmethod
    async def read(cls, root: Path, environment: Mapping[str, str]) -> "_Primary":
        fields = (await run_git(root, "config", "--list", "--show-origin", "-z", environment=environment)).fields
        settings = [
            _Setting(root / origin.removeprefix("file:"), *entry.partition("\n")[::2])
            for origin, entry in zip(fields[::2], fields[1::2], strict=True)
        ]
        return cls(root, environment, settings)

    def setting(self, key: str) -> str:
        return next((each.value for each in reversed(self.settings) if each.key == key), "")

    async def git(self, *arguments: str) -> str:
        """Return a command's output. It is empty where nothing matches, or the repository is bare."""
        return (await run_git(self.root, *arguments, accept=(0, 1, 128), environment=self.environment)).text

    async def files(self, *arguments: str) -> list[str]:
        return (await self.git("ls-files", "-z", *arguments)).split("\0")[:-1]

    async def can_run(self, program: str) -> bool:
        """Whether the shell finds a program, as it must for Git to run a filter."""
        command = ["/bin/sh", "-c", 'command -v "$0"', program]
        return not (await anyio.run_process(command, cwd=self.root, env=self.environment, check=False)).returncode


async def _filters(primary: _Primary, *, on_cluster: bool) -> list[str]:
    options = ("--cached", "-h", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
    attributes = await primary.git("grep", *options, "filter=", "--", ":(glob)**/.gitattributes")
    configured = {found[1] for each in primary.settings if (found := _FILTER_SETTING.fullmatch(each.key))}
    warnings = []
    for name in sorted(configured.union(_FILTER_ATTRIBUTE.findall(attributes))):
        if files := await primary.files("--", f":(attr:filter={name})"):
            problem = await _git_crypt_problem(primary, name, on_cluster=on_cluster)
            if problem := problem or await _filter_problem(primary, name):
                warnings.append(f"The Git filter `{name}` is set for {join_names(files, 3)}, but {problem}.")
    return warnings


async def _git_crypt_problem(primary: _Primary, name: str, *, on_cluster: bool) -> str | None:
    if not name.startswith("git-crypt"):
        return None
    result = "Leads see such files encrypted, and could commit new ones in plain text"
    key = name.removeprefix("git-crypt").removeprefix("-") or "default"
    keys = await anyio.to_thread.run_sync(lambda: keys_in(git_dir_of(primary.root)))
    if key not in (each.name for each in keys) or not primary.setting(f"filter.{name}.smudge"):
        return f"the repository is locked. {result}. Run `git-crypt unlock`"
    if on_cluster:
        return f"its key stays on this machine. On the cluster, {result}. Set `roles = []` under [cluster]"
    return None


async def _filter_problem(primary: _Primary, name: str) -> str | None:
    process, clean, smudge = (primary.setting(f"filter.{name}.{kind}") for kind in ("process", "clean", "smudge"))
    if name == "lfs" and not (process or smudge):
        return "Git LFS is not set up, so worktrees get pointers in their place. Install it, and run `git lfs install`"
    for program in filter(None, map(_program_of, [process] if process else [clean, smudge])):
        if not await primary.can_run(program):
            return f"its program `{program}` is not found. Install it, or put it on PATH"
        if "/" in program and not program.startswith("/") and not await primary.files("--", f":(literal){program}"):
            return f"a new worktree lacks its program `{program}`. Commit that, or give Git its absolute path"
    return None


def _program_of(command: str) -> str | None:
    with suppress(ValueError, IndexError):
        if _PLAIN_PROGRAM.fullmatch(program := shlex.split(command)[0]):
            return program
    return None


async def _hooks(primary: _Primary, settings: WorktreeSettings) -> list[str]:
    """Warn of hooks at a relative path that are neither committed nor ignored. Ignored ones are copied in."""
    folder = primary.setting("core.hookspath")
    if not folder or folder.startswith(("/", "~")) or not await anyio.Path(primary.root, folder).is_dir():
        return []
    if Path(folder).parts[:1] in (("..",), (".git",)):
        cure = "Set it to an absolute path"
    elif untracked := [
        name
        for name in await primary.files("--others", "--exclude-standard", "--", f":(literal){folder}")
        if not any(Path(name).is_relative_to(pattern) or Path(name).match(pattern) for pattern in settings.copy_)
    ]:
        cure = f"Commit {join_names(untracked, 3)}, or have Git ignore that"
    else:
        return []
    return [
        f"`core.hooksPath` is {folder}, where a new worktree lacks your hooks, so Leads commit without them. {cure}."
    ]


async def _submodules(primary: _Primary, settings: WorktreeSettings) -> list[str]:
    paths = await registered(primary.root)
    if not paths or "submodule" in (settings.setup or ""):
        return []
    cure = "To fill them, add `git submodule update --init --recursive` to `setup` under [worktrees]."
    return [f"Submodules are empty in a new worktree, for Leads and for checks: {join_names(paths)}. {cure}"]


async def _sparse_checkout(primary: _Primary) -> list[str]:
    if await primary.git("config", "--type=bool", "core.sparseCheckout") != "true":
        return []
    cure = "A Lead can widen its own with `git sparse-checkout add`. Checks have every file."
    return [f"Your checkout is sparse, and a Lead's worktree lacks the same files. {cure}"]


def _includes(primary: _Primary) -> list[str]:
    """Warn of settings, such as an identity, that are included for the primary checkout's Git folder alone.

    A worktree's Git folder lies inside that one, so a pattern must end in a slash or in `**` to match it too.
    """
    home, patterns = primary.environment.get("HOME", ""), dict[Path, list[str]]()
    for each in primary.settings:
        if found := _INCLUDE_BY_FOLDER.fullmatch(each.key):
            file = each.file.parent / (home + each.value[1:] if each.value.startswith("~/") else each.value)
            patterns.setdefault(file.resolve(), []).append(found[1])
    in_force = {each.file.resolve() for each in primary.settings}
    return [
        f"The Git settings in {file} apply to your checkout, and not to its worktrees, so Leads commit without them. "
        f"Include it for `gitdir:{git_dir_of(primary.root)}/` too."
        for file, its_patterns in patterns.items()
        if file in in_force and not any(pattern.endswith(("/", "**")) for pattern in its_patterns)
    ]
