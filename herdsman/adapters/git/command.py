"""Runs one Git command, and translates its failures."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import anyio
from anyio.abc import Process

from herdsman.model.environment import MARK, inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import tail, version_in

BRANCHES = "refs/heads/"
CHECKOUT_SECONDS = 600
EVERY_FILE = ("core.sparseCheckout=false",)
NO_HOOKS = (f"core.hooksPath={os.devnull}",)

_USUAL_SECONDS = 60
_GRACE_SECONDS = 2
_OLDEST_VERSION = (2, 38)  # for `merge-tree --write-tree`
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # the index lock of our `status` would make an agent's `commit` fail
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "C",  # callers match Git's messages in English
}
_NO_DAEMONS = ("gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false")


class GitError(HerdsmanError):
    def __init__(self, message: str) -> None:
        super().__init__(Code.UNAVAILABLE, message)


@dataclass(frozen=True)
class Output:
    status: int
    text: str

    @property
    def fields(self) -> list[str]:
        """Split the output of a command that was given `-z`."""
        return self.text.split("\0")[:-1]


async def run_git(
    folder: Path,
    *arguments: str | Path,
    config: Iterable[str] = (),
    accept: Container[int] = (0,),
    seconds: float = _USUAL_SECONDS,
    cancellable: bool = False,
    environment: Mapping[str, str] = os.environ,
    index: Path | None = None,
) -> Output:
    """Run Git in a folder, and raise `GitError` for an exit status that is not in `accept`.

    A cancellation waits for the command to finish, unless it is `cancellable`: safe to interrupt at any point.
    """
    await anyio.lowlevel.checkpoint_if_cancelled()
    # Files, not pipes: a hook's background job would hold a pipe open, and a killed hub would break one.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        options = [word for setting in (*_NO_DAEMONS, *config) for word in ("-c", setting)]
        variables = inheritable(environment) | ({"GIT_INDEX_FILE": str(index)} if index else {})
        process = await _start(["git", "-C", folder, *options, *arguments], variables, stdout, stderr)
        try:
            with anyio.fail_after(seconds, shield=not cancellable):
                status = await process.wait()
        except TimeoutError as error:
            raise GitError(
                f"`git {arguments[0]}` did not finish within {seconds:g} s in {folder}. "
                "A hook, a filter, a remote or the signing of a commit may be waiting for something."
            ) from error
        finally:
            await _end(process)
        if status not in accept:
            reason = tail(_text_of(stderr).strip(), 2000) or f"exit status {status}"
            raise GitError(f"`git {arguments[0]}` failed in {folder}: {reason}")
        return Output(status, _text_of(stdout))


async def check_version() -> str:
    """Return Git's version, and raise if it is too old."""
    found = (await run_git(Path(os.sep), "version")).text
    if version_in(found) < _OLDEST_VERSION:
        raise GitError(f"Herdsman needs Git {'.'.join(map(str, _OLDEST_VERSION))} or later, and found {found}.")
    return found


async def _start(
    command: list[str | Path], inherited: Mapping[str, str], stdout: IO[bytes], stderr: IO[bytes]
) -> Process:
    # The hub's own mark tells the next hub which commands this one left running.
    environment = {**inherited, MARK: os.environ.get(MARK, ""), **_ENVIRONMENT}
    try:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=environment,
                start_new_session=True,  # no terminal to prompt on, and no Ctrl-C in the middle of a merge
            )
    except FileNotFoundError as error:
        raise GitError("Git is not installed, or is not on PATH. Install it, then try again.") from error
    except (OSError, ValueError) as error:
        raise GitError(f"Could not run Git: {error}") from error
    return process


async def _end(process: Process) -> None:
    """End a command's process group, if the command still runs or was killed.

    SIGTERM comes first, so that Git removes its lock files. A Git that was killed leaves its subprocesses behind, which
    would go on writing.
    """
    for how in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode in (None, -signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, how)
            with anyio.move_on_after(_GRACE_SECONDS, shield=True):
                await process.wait()


def _text_of(file: IO[bytes]) -> str:
    # pread leaves the file offset alone, which a hook's background job may still be writing at.
    content = os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)
    return content.decode(errors="surrogateescape").removesuffix("\n")
