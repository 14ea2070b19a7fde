"""Runs one Git command, and translates its failures."""

import os
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import anyio
import git
from anyio.lowlevel import RunVar

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import ending

BRANCHES = "refs/heads/"
QUERY_SECONDS = 60
CHECKOUT_SECONDS = 600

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
        status, output, complaint = git.Git(os.sep).execute(
            command,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            kill_after_timeout=seconds,
            env=_ENVIRONMENT,
            start_new_session=True,  # no terminal to prompt on, and no Ctrl-C in the middle of a merge
        )
    except (git.GitCommandNotFound, OSError) as error:
        raise GitError(f"Could not run Git: {error}") from error
    return status, output.decode(errors="surrogateescape"), complaint


def _threads() -> anyio.CapacityLimiter:
    """Git's own share of threads, so that a slow repository starves nothing else."""
    if (limiter := _limiter.get(None)) is None:
        _limiter.set(limiter := anyio.CapacityLimiter(32))
    return limiter
