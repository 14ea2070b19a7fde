"""Runs a project's check on one commit, in its scratch worktree."""

from contextlib import suppress
from dataclasses import dataclass, replace

from herdsman.assignments.contexts import command_context
from herdsman.git.command import GitError
from herdsman.model.errors import HerdsmanError
from herdsman.process.child import Context, Finished
from herdsman.services import Services
from herdsman.settings.options import RunOptions
from herdsman.store.tables import Project, Session
from herdsman.store.transaction import Tx
from herdsman.workspace.preparation import prepare, tear_down


@dataclass(frozen=True)
class Verdict:
    failure: str | None  # of the last try
    output: str  # of the last try
    retries: int
    flake: str = ""  # the output of the try before one that passed


class Checker:
    def __init__(self, services: Services, project: Project, requester: Session, own_check: str | None) -> None:
        self._services = services
        self._project = project
        self._requester = requester
        self._mark = services.mark(project.id)
        self._scratch = services.scratch(project, project.id)
        self.rulebook = replace(services.rulebook(project), options=RunOptions(check=own_check))

    @property
    def used_kept_files(self) -> bool:
        """Whether the last try began with ignored files that an earlier one had left."""
        return self._scratch.kept_ignored_files

    async def check(self, commit: str) -> Verdict:
        failed: list[Finished] = []
        while len(failed) <= self.rulebook.settings.integration.check_retries:
            if not (tried := await self._try(commit)).failure:
                return Verdict(None, tried.output, len(failed), failed[-1].output if failed else "")
            failed.append(tried)
        return Verdict(failed[-1].failure, failed[-1].output, len(failed) - 1)

    async def recover(self) -> None:
        """End what a check was running when its hub was killed."""
        if await self._scratch.exists():
            await self._scratch.end_leftovers(self._mark)
            await self._discard_if_spoilt()

    async def close(self) -> None:
        if await self._scratch.exists():
            await self._scratch.end_leftovers(self._mark)
        with suppress(GitError):  # its repository is gone, or away
            await self.discard()

    async def discard(self) -> None:
        """It holds nobody's work, so it goes even if its `teardown` fails."""
        if await self._scratch.exists() and not await self._scratch.is_link():
            with suppress(HerdsmanError):  # a mistake in the settings, which every other call reports
                teardown = await tear_down(self._scratch, self.rulebook.settings.worktrees, await self._context())
                if teardown.failure:
                    reason = f"The scratch worktree's `teardown` command {teardown.account}"
                    await self._services.store.run(Tx.record, "teardown.failed", self._project, reason=reason)
        await self._scratch.discard()

    async def _try(self, commit: str) -> Finished:
        settings = self.rulebook.settings
        if not (command := settings.integration.check):
            return Finished(output="", failure=None)
        if not await self._scratch.reuse_for(commit):
            await self.discard()
            try:
                await self._scratch.create(commit)
            except GitError as error:  # a hook or a filter may fail on one branch's content
                return Finished(error.message, "could not run, as its tree could not be checked out")
        context = await self._context()
        finished = await prepare(self._scratch, self._project.root, settings.worktrees, context, overwrite=True)
        if finished.failure:
            finished = Finished(finished.output, f"could not run, as `setup` {finished.failure}")
        else:
            finished = await self._scratch.run(command, context, settings.integration.check_timeout)
        await self._discard_if_spoilt()
        return finished

    async def _discard_if_spoilt(self) -> None:
        """A check may have switched to a branch, which nobody else could then check out."""
        if not await self._scratch.is_sound():
            await self.discard()

    async def _context(self) -> Context:
        return await command_context(self._services, self._scratch.path, self._requester, self._mark)
