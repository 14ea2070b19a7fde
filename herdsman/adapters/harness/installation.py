"""Finds a catalog harness on this machine, or installs its pinned version under the hub's home."""

import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

import anyio

from herdsman.adapters.harness.catalog import CATALOG, Entry
from herdsman.adapters.harness.interface import Program
from herdsman.adapters.process.child import Context, run_shell
from herdsman.adapters.process.trees import end_tree
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.text import tail, version_in
from herdsman.settings.home import Home

_INSTALL_SECONDS = 1200
_VERSION_SECONDS = 30
_OUTPUT_LENGTH = 2000


class NotInstalledError(HerdsmanError):
    def __init__(self, home: Home, name: str) -> None:
        super().__init__(
            Code.NOT_FOUND,
            f"The harness `{name}` needs `{CATALOG[name].command[0]}`, which is not on PATH. "
            f"The person can run `herdsman install {name}`. {describe_installation(home, name)}",
        )
        self.name = name

    def as_json(self) -> dict[str, str]:
        return super().as_json() | {"install": self.name}


class OldNodeError(HerdsmanError):
    pass


def describe_installation(home: Home, name: str) -> str:
    folder = folder_of(home, name)
    return f"Installing takes {' and '.join(_specifiers(name))} from npm, into {folder}."


def find_command(home: Home, name: str, environment: Mapping[str, str]) -> list[str] | None:
    """Find a harness's command: the pinned version if that is installed, or else the one on PATH."""
    program, *arguments = CATALOG[name].command
    found = shutil.which(program, path=_programs_in(folder_of(home, name))) or shutil.which(
        program, path=environment.get("PATH", "")
    )
    return [found, *arguments] if found else None


def login_command(program: Program) -> str | None:
    """Return a login command that the person can type, wherever the harness is installed."""
    if not (words := program.entry.log_in.split()):
        return None
    return shlex.join([companion(program, words[0]), *words[1:]])


def companion(program: Program, command: str) -> str:
    """Find a command that was installed beside a harness, and so need not be on PATH. Fall back on its bare name."""
    adapter = Path(program.command[0])
    return (adapter.is_absolute() and shutil.which(command, path=adapter.parent)) or command


async def install(home: Home, name: str, context: Context) -> Path:
    """Install a harness's pinned version with npm. Its folder appears whole or not at all."""
    folder = folder_of(home, name)
    if await anyio.Path(folder).exists():
        return folder
    if not shutil.which("npm", path=context.environment.get("PATH", "")):
        raise HerdsmanError(Code.NOT_FOUND, "`npm` is not on PATH. Install Node.js, which has it, and try again.")
    await check_node(CATALOG[name], home.path, context)

    await end_tree(context.mark, None)  # an npm that outlived a killed hub
    draft = folder.with_name(f"{folder.name}.draft")
    await anyio.to_thread.run_sync(shutil.rmtree, draft, True)
    await anyio.Path(draft).mkdir(parents=True)
    command = ["npm", "install", "--prefix", str(draft), "--save-exact", "--no-audit", "--no-fund", *_specifiers(name)]
    npm = await run_shell(shlex.join(command), draft, context, _INSTALL_SECONDS)
    if npm.failure:
        await anyio.to_thread.run_sync(shutil.rmtree, draft, True)
        output = tail(npm.output.strip(), _OUTPUT_LENGTH)
        raise HerdsmanError(Code.UNAVAILABLE, f"Nothing was installed, as npm {npm.failure}:\n{output}")
    await anyio.Path(draft).rename(folder)
    return folder


async def check_node(entry: Entry, folder: Path, context: Context) -> None:
    """Raise if Node.js is too old. npm only warns, and the harness then fails in ways that hide the cause."""
    if not entry.node:
        return
    node = await run_shell("node --version", folder, context, _VERSION_SECONDS)
    found = "none" if node.failure else node.output.strip()
    if version_in(found) < entry.node:
        needed = ".".join(map(str, entry.node))
        message = f"{entry.title} needs Node.js {needed} or later on PATH, and found {found}. Install a newer one."
        raise OldNodeError(Code.UNAVAILABLE, message)


def folder_of(home: Home, name: str) -> Path:
    if name not in CATALOG:
        raise HerdsmanError(Code.NOT_FOUND, f"Herdsman cannot install `{name}`. It can install: {join_names(CATALOG)}.")
    return home.harnesses / "-".join([name, *CATALOG[name].packages.values()])


def _programs_in(folder: Path) -> Path:
    return folder / "node_modules" / ".bin"


def _specifiers(name: str) -> list[str]:
    return [f"{package}@{version}" for package, version in CATALOG[name].packages.items()]
