"""Registers a repository as a project, and checks that it is ready for work."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import anyio

from herdsman.adapters.git.location import Location
from herdsman.adapters.git.worktree_warnings import worktree_warnings
from herdsman.adapters.workspace.variables import environment_warnings
from herdsman.core.integration.pulls.route import find_route, github_warnings
from herdsman.core.services import Services
from herdsman.core.sessions.status import is_suspended
from herdsman.core.work.cluster.sync_out import check_ready_for_cluster
from herdsman.core.work.goal_place import GoalPlace, look_at_place, target_for_goal
from herdsman.core.work.queries import find_project
from herdsman.core.work.targets import fetch
from herdsman.model.environment import inheritable
from herdsman.policy.project_config import ProjectConfig
from herdsman.settings.cluster import ClusterJob
from herdsman.store.tables import Project
from herdsman.store.transaction import Tx


async def check_ready_for_work(
    services: Services, location: Location, folder: Path, config: ProjectConfig, environment: Mapping[str, str]
) -> GoalPlace:
    """Refuse now what would make every delegation or merge fail, before a model is paid to find out.

    Return where a goal that is given in this folder stands.
    """
    repository, settings = services.workspaces.repository(location), config.current
    target = await target_for_goal(services, location, folder, settings, environment)
    if any(map(config.uses_cluster, get_args(ClusterJob))):
        await check_ready_for_cluster(services, location, config)
    if remote := settings.integration.target_remote:
        await find_route(services, repository, remote, settings.integration.push_remote, inheritable(environment))
        await fetch(repository.remote(remote, environment), target)
    return await look_at_place(services, location, folder, settings, target)


async def warnings_before_work(
    services: Services, location: Location, config: ProjectConfig, environment: Mapping[str, str]
) -> list[str]:
    """Say what a Lead's worktree will lack that the person's checkout has, and what the hub cannot read on GitHub."""
    repository, settings = services.workspaces.repository(location), config.current
    return [
        *await worktree_warnings(
            location.root, environment, settings.worktrees, on_cluster=config.uses_cluster("lead")
        ),
        *await anyio.to_thread.run_sync(environment_warnings, environment, location, settings.worktrees.setup),
        *await github_warnings(services, repository, settings.integration, environment),
    ]


def register_project(tx: Tx, location: Location) -> Project:
    """Return a repository's project, and create it if it is new."""
    project = find_project(tx, location) or Project(
        git_dir=location.git_dir, root=location.root, suspended=is_suspended(tx, None)
    )
    # It equals the Git folder where Git could not find the primary checkout. Storing the same root would wake watchers.
    if location.root not in (location.git_dir, project.root):
        project.root = location.root
    return tx.insert(project)
