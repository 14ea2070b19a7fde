"""Cleans up after the last hub, before any worker starts."""

import os
import shutil
import signal
from contextlib import suppress

import anyio
import psutil
from sqlalchemy import select

from herdsman.adapters.process.trees import end_trees, marked_leaders, wait_for_exit
from herdsman.core.messaging.delivery import take_back_all
from herdsman.core.services import Services
from herdsman.core.sessions.awaited_requests import stop_all_waits
from herdsman.model.environment import MARK
from herdsman.settings.home import Home
from herdsman.store.health import DamagedStoreError
from herdsman.store.tables import Project

_ORPHANED_GIT_SECONDS = 10
_GRACE_SECONDS = 2


async def check_for_lost_store(home: Home) -> str | None:
    """Return a warning if the last hub's store is gone, and make the next one another hub. Raise if it was emptied."""
    if not (previous := home.read_address()):
        return None
    if home.database.exists():
        if not home.database.stat().st_size:
            raise DamagedStoreError(home.database, "the file is empty")
        return None
    await end_trees(previous.mark("s"))  # the sessions that a killed hub left running, which no store lists now
    home.forget_address()  # a hub's ID promises that no session's ID is used twice
    return (
        f"{home.database} was gone, so this hub started with an empty store. Earlier branches and worktrees are still "
        f"in Git: see `git worktree list`. Any copies of the store are in {home.path / 'backups'}."
    )


async def recover(services: Services) -> None:
    mark = services.address.mark("git")
    await _wait_for_orphaned_git(mark)
    os.environ[MARK] = mark
    shutil.rmtree(services.home.launches, ignore_errors=True)
    await _read_configs(services)
    await services.store.run(take_back_all)
    await services.store.run(stop_all_waits)


async def _read_configs(services: Services) -> None:
    """Take a first snapshot of each project, by which `Workspaces` knows whether it is sandboxed."""
    projects = await services.store.run(lambda tx: tx.scalars(select(Project)).all())
    async with anyio.create_task_group() as tasks:
        for project in (None, *projects):
            tasks.start_soon(services.config.read, project)


async def _wait_for_orphaned_git(mark: str) -> None:
    """Wait for Git commands that outlived a killed hub, so that the workers find each one done or not begun."""
    orphans = {}
    for process in marked_leaders(mark):
        with suppress(psutil.Error):
            if process.name() == "git":  # a daemon that a hook or signing started is the person's
                orphans[process] = process.cmdline()
    await wait_for_exit(list(orphans), _ORPHANED_GIT_SECONDS)

    # A merge is left to run, as it may be half-way through the person's files.
    stuck = [process for process, command in orphans.items() if process.is_running() and "merge" not in command]
    for process in stuck:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
    await wait_for_exit(stuck, _GRACE_SECONDS)
