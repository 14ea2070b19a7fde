"""The sample project's repository."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import TextTestResult

from herdsman.cli.demo.story import START, TARGET
from herdsman.model.errors import Code, HerdsmanError

# By its bare name, which reads better. The sandbox puts this interpreter's folder first on PATH.
CHECK = shlex.join([Path(sys.executable).name, "-B", "-m", "unittest"])


@dataclass(frozen=True)
class SuiteRun:
    passed: bool
    verdict: str  # in unittest's words


class SampleProject:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        self.path.mkdir()
        for name, content in START.files().items():
            (self.path / name).write_text(content, encoding="utf-8")
        self._git("init", "--initial-branch", TARGET, "--template=")  # a template can hold hooks
        self._git("add", ".")
        self._git("commit", "--message", START.subject)

    def log(self) -> list[str]:
        return self._git("log", "--topo-order", "--format=%h %s", TARGET)

    def merged_branches(self) -> list[str]:
        """Those that the target holds, but for any that never got a commit of its own."""
        start = self._git("rev-list", "--max-parents=0", TARGET)
        rows = map(str.split, self._git("branch", "--merged", TARGET, "--format=%(refname:short) %(objectname)"))
        return [branch for branch, head in rows if branch != TARGET and head not in start]

    def worktrees(self) -> list[str]:
        """All but the primary checkout."""
        lines = self._git("worktree", "list", "--porcelain")
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")][1:]

    def run_suite(self) -> SuiteRun:
        suite = subprocess.run(shlex.split(CHECK), cwd=self.path, capture_output=True, text=True)
        *_, verdict = suite.stderr.split(TextTestResult.separator2)
        return SuiteRun(passed=suite.returncode == 0, verdict=verdict.strip().replace("\n\n", ": "))

    def _git(self, *arguments: str) -> list[str]:
        git = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True)
        if git.returncode:
            raise HerdsmanError(Code.UNAVAILABLE, f"`git {arguments[0]}` failed in {self.path}: {git.stderr.strip()}")
        return git.stdout.splitlines()
