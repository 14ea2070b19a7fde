"""Follows a project whose repository was moved.

A repository is known by the worktrees that it has on record, whose folders have random names. So a project is found
again only while it has a worktree: by a command that is typed in its new place, or once `git worktree repair` has run.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio

from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.environment import use_environment
from herdsman.adapters.git.folders import link, linked_worktrees
from herdsman.adapters.git.location import Location, locate
from herdsman.core.services import Services
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.work.outside_changes import forget_shared_state
from herdsman.core.work.queries import find_project, live_assignments
from herdsman.settings.home import Home
from herdsman.settings.trust import Trust
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Project, Session, Worktree
from herdsman.store.transaction import Tx

_PATIENCE_SECONDS = 3


async def follow_move(services: Services, project: Project) -> Project:
    """Return a project, in its new place if its folder is gone and its worktrees point at that."""
    if not (await services.config.read(project)).missing_root:
        return project
    for folder in await services.store.run(_worktrees_of, project):
        if await follow_move_to(services, folder):
            break
    return await services.store.run(Tx.get_one, Project, project.id)


async def follow_move_to(services: Services, folder: Path) -> bool:
    """Update the project that was moved to this folder's repository, and return whether there is one."""
    projects = await services.store.run(_projects_with_worktrees)
    if not projects or any(folder == project.root for project in projects):
        return False
    # The person must be able to look and to stop when Git fails or a disk hangs.
    with suppress(GitError, OSError), anyio.move_on_after(_PATIENCE_SECONDS):
        location = await locate(folder)
        if location and (moved := await _project_moved_to(services, location, projects)):
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(_update_files, services.home, moved, location)
                use_environment(location.git_dir, services.environments.of_project(moved))
                await services.store.run(_relocate, moved, location)
            return True
    return False


async def _project_moved_to(services: Services, location: Location, projects: Sequence[Project]) -> Project | None:
    """The project whose worktrees a new repository has on record, and its old one has not. That rules out a copy."""
    if await services.store.run(find_project, location):
        return None

    def has_moved(project: Project, worktrees: list[Path]) -> bool:
        ours = {path.resolve() for path in worktrees}
        here = ours.intersection(linked_worktrees(location.git_dir))
        return bool(here) and here.isdisjoint(linked_worktrees(project.git_dir))

    for project in projects:
        worktrees = await services.store.run(_worktrees_of, project)
        if await anyio.to_thread.run_sync(has_moved, project, worktrees, abandon_on_cancel=True):
            return project
    return None


def _update_files(home: Home, project: Project, location: Location) -> None:
    """Point the hub's worktrees at the new place, and trust the settings there as they were trusted before."""
    for folder, git_dir in linked_worktrees(location.git_dir).items():
        if folder.is_relative_to(home.path.resolve()) and (folder / ".git").is_file():
            link(folder, git_dir)
    Trust(home).carry_over(project.root, location.root)


def _projects_with_worktrees(tx: Tx) -> list[Project]:
    return list({work.project_id: work.project for work in live_assignments(tx, Assignment.worktree.has())}.values())


def _worktrees_of(tx: Tx, project: Project) -> list[Path]:
    here = (Assignment.project_id == project.id, Assignment.worktree.has(Worktree.machine.is_(None)))
    return [work.worktree.path for work in live_assignments(tx, *here) if work.worktree]


def _relocate(tx: Tx, seen: Project, location: Location) -> None:
    project = tx.get_one(Project, seen.id)
    if project.git_dir != seen.git_dir:  # another call has done it
        return
    for session in unended_sessions(tx, Session.project_id == project.id, Session.machine.is_(None)):
        if session.folder.is_relative_to(project.root) and not session.branch:
            session.folder = location.root / session.folder.relative_to(project.root)
    project.git_dir, project.root = location.git_dir, location.root
    forget_shared_state(live_assignments(tx, Assignment.project_id == project.id))
    tx.wake(Topic.WAITING_WORK, project.id)
    tx.wake(Topic.MERGES, project.id)
