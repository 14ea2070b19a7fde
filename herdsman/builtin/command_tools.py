"""The tools that run a program."""

import os
import shutil
from functools import partial
from pathlib import Path

from pydantic import Field

from herdsman.builtin.command import run_command
from herdsman.builtin.tool import Action, OwnTool, ToolError

_SEARCH_SECONDS = 60
_GIT_GREP = (
    *("git", "-c", "core.quotePath=false", "grep", "--no-index", "--exclude-standard"),
    *("-I", "--line-number", "--no-color", "--extended-regexp"),
)


class Search(OwnTool):
    """Find the lines in your folder that match a pattern. Binary files and files that Git ignores are skipped."""

    pattern: str
    """A POSIX extended regular expression, as for `grep -E`."""
    path: str = Field(default=".", min_length=1)
    """A file, a folder, or a glob such as `*.py` or `src/*.ts`, in which `*` also matches `/`."""
    ignore_case: bool = False

    def action_in(self, folder: Path) -> Action:
        path = os.path.relpath(folder / self.path, folder)  # outside a repository, Git aborts on an absolute one
        return Action(f"Search {path} for {self.pattern}", "search", partial(self._run, folder, path))

    async def _run(self, folder: Path, path: str) -> str:
        if os.pardir in Path(path).parts:
            raise ToolError(f"{self.path} is outside your folder. Search it with `shell`.")
        case = "--ignore-case" if self.ignore_case else "--no-ignore-case"
        finished = await run_command([*_GIT_GREP, case, "-e", self.pattern, "--", path], folder, _SEARCH_SECONDS)
        match finished.exit_code:
            case 0:
                return finished.output
            case 1:
                return "No line matches."
            case None:
                raise ToolError(f"The search took over {_SEARCH_SECONDS} s. Give a narrower path.")
            case _:
                raise ToolError(finished.output)


class Shell(OwnTool):
    """Run a command in a new shell in your folder. It gets no input.

    Whatever it starts in the background ends with it, so start a server and use it in one command.
    """

    command: str = Field(min_length=1)
    timeout: float = Field(default=120, gt=0, le=3600)
    """Seconds until the command is ended."""

    def action_in(self, folder: Path) -> Action:
        return Action(self.command, "execute", partial(self._run, folder))

    async def _run(self, folder: Path) -> str:
        finished = await run_command([shutil.which("bash") or "/bin/sh", "-c", self.command], folder, self.timeout)
        match finished.exit_code:
            case 0:
                return finished.output or "[No output.]"
            case None:
                raise ToolError(f"{finished.output}\n[Ended after {self.timeout:g} s. Raise timeout if it needs more.]")
            case code:
                raise ToolError(f"{finished.output}\n[Exit code {code}.]")
