"""Finds the project that a command applies to, and checks that it is ready for work."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from sqlalchemy import select

from herdsman.adapters.git.location import Location, locate
from herdsman.core.integration.pulls.route import find_route
from herdsman.core.services import Services
from herdsman.core.sessions.status import is_suspended
from herdsman.core.work.cluster.sync_out import check_ready_for_cluster
from herdsman.core.work.targets import choose_target, fetch
from herdsman.model.environment import inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.roles import Role
from herdsman.policy.project_config import ProjectConfig
from herdsman.settings.cluster import Job
from herdsman.store.tables import Project
from herdsman.store.transaction import Tx


async def locate_scope(folder: Path | None) -> Location | None:
    """Return the project that a command is limited to, or None for all of them."""
    if not folder:
        return None
    if location := await locate(folder):
        return location
    message = f"{folder} is not in a Git repository. Go to a project's folder, or add --all for everything."
    raise HerdsmanError(Code.INVALID_ARGUMENT, message)


async def require_location(folder: Path) -> Location:
    if location := await locate(folder):
        return location
    raise HerdsmanError(
        Code.INVALID_ARGUMENT,
        f"{folder} is not in a Git repository. Go to your project's folder, or run `git init` and make a first commit.",
    )


async def locate_for(role: Role, folder: Path) -> Location | None:
    """Find a new session's project. A Manager needs one, a Lead may have one, and a Chief has none."""
    if role is Role.MANAGER:
        return await require_location(folder)
    return await locate(folder) if role is Role.LEAD else None


async def check_ready_for_work(
    services: Services, location: Location, config: ProjectConfig, environment: Mapping[str, str]
) -> None:
    """Refuse now what would make every delegation or merge fail, before a model is paid to find out."""
    repository, settings = services.workspaces.repository(location), config.current
    target = await choose_target(repository, settings)
    if any(map(config.uses_cluster, get_args(Job))):
        await check_ready_for_cluster(services, location, config)
    if remote := settings.integration.target_remote:
        await find_route(services, repository, remote, settings.integration.push_remote, inheritable(environment))
        await fetch(repository.remote(remote, environment), target)


def find_project(tx: Tx, location: Location) -> Project | None:
    return tx.scalar(select(Project).where(Project.git_dir == location.git_dir))


def register_project(tx: Tx, location: Location) -> Project:
    """Return a repository's project, and create it if it is new."""
    project = find_project(tx, location) or Project(
        git_dir=location.git_dir, root=location.root, suspended=is_suspended(tx, None)
    )
    if location.root != location.git_dir:  # they are equal where Git could not find the primary checkout
        project.root = location.root
    return tx.insert(project)
