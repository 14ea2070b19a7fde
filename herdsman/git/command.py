"""Runs one Git command, and translates its failures."""

import os
import signal
import time
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen, TimeoutExpired
from typing import IO

import anyio
import git
from anyio.lowlevel import RunVar

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import ending, well_formed

BRANCHES = "refs/heads/"
QUERY_SECONDS = 60
CHECKOUT_SECONDS = 600

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.1
_OLDEST_VERSION = (2, 38)  # merge-tree --write-tree
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # or our `status` makes an agent's `commit` fail
    "GIT_TERMINAL_PROMPT": "0",
}
# Our commands start no daemons.
_OPTIONS = ["-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=false"]
_limiter = RunVar[anyio.CapacityLimiter]("git_limiter")


class GitError(HerdsmanError):
    def __init__(self, message: str) -> None:
        super().__init__(Code.UNAVAILABLE, message)


@dataclass(frozen=True)
class Output:
    status: int
    text: str

    @property
    def fields(self) -> list[str]:
        """What a command with `-z` printed."""
        return self.text.split("\0")[:-1]


async def run_git(
    folder: Path, *arguments: str | Path, accept: Container[int] = (0,), seconds: float = QUERY_SECONDS
) -> Output:
    """Run Git in a thread. It is never cancelled half-way; `accept` lists the exit statuses that are answers."""
    status, text, complaint = await anyio.to_thread.run_sync(_execute, folder, arguments, seconds, limiter=_threads())
    if status not in accept:
        reason = ending(complaint.strip(), 2000) or f"exit status {status}"
        raise GitError(f"`git {arguments[0]}` failed in {folder}: {reason}")
    return Output(status, text)


def check_version() -> None:
    if (found := git.Git().version_info) < _OLDEST_VERSION:
        oldest, installed = (".".join(map(str, version)) for version in (_OLDEST_VERSION, found))
        raise GitError(f"Herdsman needs Git {oldest} or later, and found {installed}. Upgrade Git.")


def _execute(folder: Path, arguments: tuple[str | Path, ...], seconds: float) -> tuple[int, str, str]:
    # With -C a missing folder is an error. As a working directory, GitPython would swap it for our own.
    command = ["git", "-C", str(folder), *_OPTIONS, *map(str, arguments)]
    try:
        handle = git.Git(os.sep).execute(
            command,
            as_process=True,
            env=_ENVIRONMENT,
            start_new_session=True,  # no terminal to prompt on, and no Ctrl-C in the middle of a merge
        )
    except (git.GitCommandNotFound, OSError) as error:
        raise GitError(f"Could not run Git: {error}") from error
    assert handle.proc
    with handle.proc as process:
        if not (streams := _await_exit(process, seconds)):
            _end_group(process)
            raise GitError(
                f"`git {arguments[0]}` did not finish within {seconds:g} s in {folder}. "
                "A hook, a filter or the signing of a commit may be waiting for something."
            )
    output, complaint = (stream.decode(errors="surrogateescape") for stream in streams)
    return process.returncode, output.removesuffix("\n"), well_formed(complaint)


def _await_exit(process: Popen[bytes], seconds: float) -> tuple[bytes, bytes] | None:
    """Both outputs, or None if time runs out. Pipes may never end: a hook's background job inherits them."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        had_exited = process.poll() is not None
        try:
            return process.communicate(timeout=_POLL_SECONDS)
        except TimeoutExpired as so_far:
            if had_exited:
                return _drain(process.stdout, so_far.stdout), _drain(process.stderr, so_far.stderr)
    return None


def _drain(pipe: IO[bytes] | None, read: bytes | None) -> bytes:
    """What was read, and what a busy machine left unread in the pipe."""
    rest = None
    if pipe and not pipe.closed:
        os.set_blocking(pipe.fileno(), False)
        rest = pipe.read()
    return (read or b"") + (rest or b"")


def _end_group(process: Popen[bytes]) -> None:
    """Ask first, so that Git removes its lock files. GitPython's own timeout would kill it at once."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(_GRACE_SECONDS)


def _threads() -> anyio.CapacityLimiter:
    """Git's own share of threads, so that a slow repository starves nothing else."""
    if (limiter := _limiter.get(None)) is None:
        _limiter.set(limiter := anyio.CapacityLimiter(32))
    return limiter
