"""Reads a checkout's history with GitPython: where a line comes from, and what has come after a commit."""

import re
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.command import GitError
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import well_formed
from herdsman.model.trailers import BRANCH_TRAILER

_SECONDS = 60
_MOST_MERGES = 20  # to look at, of those that hold a commit. The one that brought it is among the first
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+.*?^filename ([^\n]*)\n\t([^\n]*)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Line:
    """A line of a file, with the commit that last changed it, and the file's path from the root in that commit."""

    commit: str
    path: str
    text: str


@dataclass(frozen=True)
class Commit:
    id: str
    author: str
    time: str
    message: str
    branch: str | None  # that its trailer names


class History:
    """GitPython's commands, and not its own readers, which know neither reftable nor SHA-256."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def line(self, file: str, number: int) -> Line:
        """Blame one line of a file, as that is now in the folder."""
        try:
            (line,) = await self._blame(f"-L{number},{number}", "--", file)
        except GitError as error:
            raise HerdsmanError(Code.NOT_FOUND, f"Git knows no line {number} of {file}. {error.message}") from error
        if not line.commit.strip("0"):
            raise HerdsmanError(Code.NOT_FOUND, f"Line {number} of {file} is not committed yet, so it has no history.")
        return line

    async def lines_at(self, commit: str, path: str) -> list[Line]:
        return await self._blame(commit, "--", path)

    async def commit(self, revision: str) -> Commit:
        fields = f"%H%x00%an%x00%cI%x00%B%x00%(trailers:key={BRANCH_TRAILER},valueonly)"
        options = ("--max-count=1", "--no-show-signature", f"--format={fields}", "--end-of-options")
        try:
            shown = await self._git("log", *options, f"{revision}^{{commit}}", "--")
        except GitError as error:
            message = f"`{revision}` is no commit here. Give a commit, or FILE:LINE."
            raise HerdsmanError(Code.NOT_FOUND, message) from error
        name, author, time, text, branch = shown.split("\0")
        return Commit(name, author, time, text.strip(), branch.strip() or None)

    async def holding(self, commit: str) -> set[str]:
        """Return a commit, and all on any ref that have it in their history."""
        return {commit, *(await self._git("rev-list", "--ancestry-path", "--all", f"^{commit}", "--")).split()}

    async def merge_behind(self, commit: Commit) -> Commit | None:
        """Find the commit of Herdsman's that has brought one in, by its trailer. This needs no store."""
        if commit.branch:
            return commit
        options = ("--ancestry-path", "--merges", "--reverse", "--topo-order", "--parents")
        listed = await self._git("rev-list", *options, f"--grep=^{BRANCH_TRAILER}: ", f"{commit.id}..HEAD", "--")
        for merge, target, branch, *_ in map(str.split, listed.splitlines()[:_MOST_MERGES]):
            # A branch's own commits are on its first-parent line, and those that it has only taken in are not.
            if commit.id in await self._git("rev-list", "--first-parent", f"{target}..{branch}", "--"):
                return await self.commit(merge)
        return None

    async def _blame(self, *arguments: str) -> list[Line]:
        return [
            Line(*each)
            for each in _BLAMED.findall(await self._git("blame", "--line-porcelain", "--no-textconv", *arguments))
        ]

    async def _git(self, command: str, *arguments: str) -> str:
        def run() -> str:
            import git  # on use: it is slow to load, and fails without Git

            program = git.Git(self._folder)
            try:
                return str(getattr(program(c="core.quotePath=false"), command)(*arguments, kill_after_timeout=_SECONDS))
            except git.GitCommandError as error:
                raise GitError(error.stderr.strip().removeprefix("stderr: ").strip("'")) from error

        return well_formed(await anyio.to_thread.run_sync(run))
