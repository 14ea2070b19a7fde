"""Runs a project's check on one commit, in a scratch worktree."""

import anyio

from herdsman.process.child import Context, Finished
from herdsman.services import Services
from herdsman.settings.schema import Settings
from herdsman.store.tables import Project, Session
from herdsman.workspace.local import Workspace
from herdsman.workspace.preparation import prepare


class Checker:
    def __init__(self, services: Services, project: Project, requester: Session) -> None:
        self._repository = services.repository(project)
        self._scratch = Workspace(services.home.scratch / project.id)
        self._context = Context(services.environments.of(requester), services.mark(project.id))

    async def clear(self) -> None:
        """End and remove whatever a check has left, under this hub or one that was killed."""
        if await self._scratch.exists():
            await self._scratch.end_leftovers(self._context.mark)
            await self._repository.worktrees.discard(self._scratch.path)

    async def check(self, commit: str, settings: Settings) -> Finished:
        if not (command := settings.integration.check):
            return Finished(output="", failure=None)
        try:
            await self._repository.worktrees.discard(self._scratch.path)
            await self._repository.worktrees.add_detached(self._scratch.path, commit)
            setup = await prepare(self._scratch, self._repository.root, settings.worktrees, self._context)
            if setup.failure:
                return Finished(setup.output, f"could not run, as `setup` {setup.failure}")
            return await self._scratch.run(command, self._context, settings.integration.check_timeout)
        finally:
            with anyio.CancelScope(shield=True):
                await self._repository.worktrees.discard(self._scratch.path)
