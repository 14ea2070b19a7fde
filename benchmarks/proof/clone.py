"""A throwaway clone in which the check runs, in place of the queue's scratch worktree."""

import os
from pathlib import Path

import anyio

from herdsman.adapters.git.command import run_git
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.process.child import Context, Finished, run_shell
from herdsman.adapters.workspace.junit import take_cases
from herdsman.core.integration.check import CheckResult
from herdsman.core.integration.proof.prover import Finding, Prover
from herdsman.model.environment import JUNIT
from herdsman.settings.schema import IntegrationSettings

_SECONDS = 600


class Clone:
    def __init__(self, path: Path, check: str, setup: str | None = None) -> None:
        self.repository, self.runs = Repository(path), 0
        self._check, self._setup, self._report = check, setup, path.with_name("junit.xml")
        self._results: dict[str, CheckResult] = {}

    async def git(self, *arguments: str) -> str:
        return (await run_git(self.repository.root, *arguments)).text

    async def prove(self, target: str, candidate: str) -> Finding | None:
        """Find a candidate's proof. None if it fails the check, and so would never get one."""
        if (checked := await self.known(candidate) or await self.run(candidate)).failure:
            return None
        settings = IntegrationSettings(check=self._check)
        return await Prover(self.repository, settings, self, target, candidate).prove(checked)

    async def known(self, commit: str) -> CheckResult | None:
        return self._results.get(await self.repository.tree_of(commit))

    async def run(self, commit: str, *, set_up_at: str | None = None, afresh: bool = False) -> CheckResult:
        self.runs += 1
        if afresh:
            await self.git("clean", "--quiet", "--force", "-d", "-x")
        await self._switch_to(set_up_at or commit)
        if (finished := await self._shell(self._setup or "true")).failure:
            return CheckResult(finished.failure, finished.output, 0, could_not_run=True)
        await self._switch_to(commit)
        finished, cases = await self._shell(self._check), await anyio.to_thread.run_sync(take_cases, self._report)
        result = CheckResult(finished.failure, finished.output, 0, cases=cases)
        self._results[await self.repository.tree_of(commit)] = result
        return result

    async def _switch_to(self, commit: str) -> None:
        await self.git("checkout", "--quiet", "--force", "--detach", commit)
        await self.git("clean", "--quiet", "--force", "-d")

    async def _shell(self, command: str) -> Finished:
        # Python would take a file of the same size and the same second for the one that it has compiled.
        variables = {**os.environ, JUNIT: str(self._report), "PYTHONDONTWRITEBYTECODE": "1"}
        return await run_shell(command, self.repository.root, Context(variables, f"proof-{os.getpid()}"), _SECONDS)
