"""Runs a project's check on one commit, in its scratch worktree."""

from contextlib import suppress
from dataclasses import dataclass

from herdsman.adapters.cluster.channels import MachineAwayError
from herdsman.adapters.cluster.machine import Machine
from herdsman.adapters.cluster.wait_queue import Claim
from herdsman.adapters.git.command import GitError
from herdsman.adapters.process.child import Finished
from herdsman.adapters.workspace.interface import RunEnvironment, Scratch
from herdsman.adapters.workspace.setup import prepare, tear_down
from herdsman.core.services import Services
from herdsman.core.work.cluster.placement import destination_of
from herdsman.core.work.cluster.slots import slot_for
from herdsman.core.work.cluster.sync_out import push_to_machine
from herdsman.core.work.environment import command_environment
from herdsman.model.errors import Code, HerdsmanError, TransientError
from herdsman.model.states import UNPLACED
from herdsman.policy.project_config import ProjectConfig
from herdsman.store.tables import Project, Session
from herdsman.store.transaction import Tx

_MOST_MACHINES_LOST = 3
NO_CHECKOUT = "could not run, as its tree could not be checked out"


@dataclass(frozen=True)
class CheckResult:
    failure: str | None  # of the last try
    output: str  # of the last try
    retries: int
    flake: str = ""  # the output of the try before one that passed
    is_earlier: bool = False  # it was not run, since that very tree has passed for the same request


class Checker:
    def __init__(self, services: Services, project: Project, requester: Session, config: ProjectConfig) -> None:
        self._services = services
        self._project = project
        self._requester = requester
        self._waits_because: str | None = None
        self.config = config
        self.used_kept_files = False  # the last try began with ignored files that an earlier one had left

    async def check(self, commit: str) -> CheckResult:
        """Run the check on a commit, with its retries.

        A lost machine gives no result, so the check starts again, but only a few times: it may itself be the cause.
        """
        if not (command := self.config.current.integration.check):
            return CheckResult(None, "", 0)
        for _ in range(_MOST_MACHINES_LOST):
            with suppress(MachineAwayError):
                return await self._check_in_a_slot(command, commit)
        message = f"{_MOST_MACHINES_LOST} times in a row, a machine was lost while it ran the check."
        raise HerdsmanError(Code.UNAVAILABLE, message)

    async def recover(self) -> None:
        """End what a check was running when its hub was killed. Another machine does that itself."""
        if await (scratch := self._scratch_on(None)).exists():
            await scratch.end_leftovers(self._project.id)
            await self._discard_if_spoilt(scratch)

    async def close(self) -> None:
        """End what is left running, and discard the scratch worktree, as the project has no more work."""
        if await (scratch := self._scratch_on(None)).exists():
            await scratch.end_leftovers(self._project.id)
        with suppress(GitError):  # its repository is gone, or away
            await self.discard()

    async def discard(self) -> None:
        """Discard the scratch worktree on every machine."""
        await self._discard(self._scratch_on(None))
        for machine in self._services.workspaces.fleet.machines:
            with suppress(MachineAwayError):
                if await (scratch := self._scratch_on(machine)).exists():
                    await self._discard(scratch)

    async def _check_in_a_slot(self, command: str, commit: str) -> CheckResult:
        claim = Claim(self._project.id, spreads=False)
        async with slot_for(self._services, claim, self._destination, self._explain_wait) as machine:
            if machine:
                await push_to_machine(self._services, self._project, machine, commit)
            flake = ""
            for retries in range(self.config.current.integration.check_retries + 1):
                if not (tried := await self._try(self._scratch_on(machine), command, commit)).failure:
                    return CheckResult(None, tried.output, retries, flake)
                flake = tried.output
            return CheckResult(tried.failure, tried.output, retries)

    async def _destination(self) -> str | None:
        return await destination_of(self._services, self._project, "check", UNPLACED)

    async def _explain_wait(self, reason: str) -> None:
        if reason != self._waits_because:
            self._waits_because = reason
            await self._services.store.run(
                Tx.record, self._project, {"type": "cluster.awaited", "name": "the check", "reason": reason}
            )

    async def _try(self, scratch: Scratch, command: str, commit: str) -> Finished:
        """Try the check once. Raise `TransientError` if it fails through the fault of the disk."""
        try:
            finished = await self._run(scratch, command, commit)
        except HerdsmanError as error:
            await scratch.check_disk(error.message)
            raise
        if finished.failure:
            try:
                await scratch.check_disk(finished.output)
            except TransientError:
                await self._discard(scratch)  # it may hold half-written caches, and the store needs the room
                raise
        await self._discard_if_spoilt(scratch)
        return finished

    async def _run(self, scratch: Scratch, command: str, commit: str) -> Finished:
        """Check out a commit, and run `setup` and then the check."""
        settings, kept = self.config.current, await scratch.reuse_for(commit)
        self.used_kept_files = bool(kept)
        if kept is None:
            await self._discard(scratch)
            try:
                await scratch.create(commit)
            except GitError as error:  # a hook or a filter may fail on one branch's content
                return Finished(error.message, NO_CHECKOUT)
        environment = await self._environment(scratch)
        finished = await prepare(scratch, self._project.root, settings.worktrees, environment, overwrite=True)
        if finished.failure:
            return Finished(finished.output, f"could not run, as `setup` {finished.failure}")
        return await scratch.run(command, environment, settings.integration.check_timeout)

    async def _discard_if_spoilt(self, scratch: Scratch) -> None:
        """Discard the worktree if a check has switched it to a branch, which nobody else could then check out."""
        if not await scratch.is_sound():
            await self._discard(scratch)

    async def _discard(self, scratch: Scratch) -> None:
        """Run `teardown`, and discard the worktree. It holds nobody's work, so it goes even if that fails."""
        if await scratch.exists() and not await scratch.is_link():
            with suppress(HerdsmanError):  # a mistake in the settings, which every other call reports
                teardown = await tear_down(scratch, self.config.current.worktrees, await self._environment(scratch))
                if teardown.failure:
                    reason = f"The scratch worktree's `teardown` command {teardown.summary}"
                    await self._services.store.run(
                        Tx.record, self._project, {"type": "teardown.failed", "reason": reason}
                    )
        await scratch.discard()

    def _scratch_on(self, machine: Machine | None) -> Scratch:
        return self._services.workspaces.scratch(self._project, self._project.id, machine)

    async def _environment(self, scratch: Scratch) -> RunEnvironment:
        return await command_environment(
            self._services, self.config.current, scratch, self._requester, self._project.id
        )
