"""Creates the sample project's repository, reads its state, and runs its tests."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from unittest import TextTestResult

from herdsman.cli.demo.scenario import START, TARGET
from herdsman.model.errors import Code, HerdsmanError

if TYPE_CHECKING:
    from git import Repo

# The interpreter's bare name reads better than its path. `isolation` puts its folder first on PATH.
CHECK = shlex.join([Path(sys.executable).name, "-B", "-m", "unittest"])


@dataclass(frozen=True)
class SuiteRun:
    passed: bool
    verdict: str  # the last lines of unittest's output


class SampleProject:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        self.path.mkdir()
        for name, content in START.files().items():
            (self.path / name).write_text(content, encoding="utf-8")
        with self._repo(init=True) as repo:
            repo.git.add(".")
            repo.git.commit(message=START.subject)  # `index.commit` would read /etc/gitconfig

    def log(self) -> list[str]:
        with self._repo() as repo:
            return str(repo.git.log("--topo-order", "--abbrev=7", "--format=%h %s", TARGET)).splitlines()

    def merged_branches(self) -> list[str]:
        """List the branches that are merged into the target, leaving out any that is still at the first commit."""
        with self._repo() as repo:
            first = repo.git.rev_list("--max-parents=0", TARGET)
            lines = repo.git.branch("--merged", TARGET, "--format=%(objectname) %(refname:short)").splitlines()
        return [branch for commit, branch in map(str.split, lines) if branch != TARGET and commit != first]

    def worktrees(self) -> list[str]:
        """List the paths of the Leads' worktrees. The queue's own has no branch, and goes by itself."""
        with self._repo() as repo:
            _, *others = repo.git.worktree("list", "--porcelain").split("\n\n")
        return [entry.splitlines()[0].removeprefix("worktree ") for entry in others if "\nbranch " in entry]

    def run_suite(self) -> SuiteRun:
        suite = subprocess.run(shlex.split(CHECK), cwd=self.path, capture_output=True, text=True)
        *_, verdict = suite.stderr.split(TextTestResult.separator2)
        return SuiteRun(passed=suite.returncode == 0, verdict=verdict.strip().replace("\n\n", ": "))

    @contextmanager
    def _repo(self, *, init: bool = False) -> Iterator["Repo"]:
        """Open the repository, and translate GitPython's errors.

        GitPython is imported late, when the demo's environment is in place and the hub has found Git. Its import
        obeys the `GIT_PYTHON_*` variables, and fails without Git. Each later command copies `os.environ` afresh.
        Only its `git` attribute is used: its own readers know neither reftable nor SHA-256.
        """
        import git

        try:
            if init:
                git.Git(self.path).init(self.path, initial_branch=TARGET, template="")  # a template can hold hooks
            with git.Repo(self.path, expand_vars=False) as repo:
                # GitPython expands a `$NAME` in the path even so. If that leads nowhere, it runs Git in the
                # current folder, which may be the person's own repository.
                repo.git.set_persistent_git_options(C=self.path)
                yield repo
        except git.GitError as error:
            raise HerdsmanError(Code.UNAVAILABLE, f"Git failed in {self.path}: {error}") from error
