"""Where a branch is pushed, and where its pull request is opened."""

from collections.abc import Mapping
from dataclasses import dataclass

from herdsman.adapters.git.remote import Remote
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.github import payloads
from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.names import name_of
from herdsman.adapters.github.sources import permission_warnings
from herdsman.core.services import Services
from herdsman.settings.schema import IntegrationSettings
from herdsman.store.tables import Assignment


@dataclass(frozen=True)
class Route:
    remote: Remote
    source: payloads.Repository  # that remote, as GitHub knows it: `base` itself, or a fork
    base: GitHub


async def route_for(services: Services, work: Assignment, settings: IntegrationSettings) -> Route:
    assert work.remote
    environment = services.environments.of_project(work.project)
    return await find_route(
        services, services.workspaces.repository(work.project), work.remote, settings.push_remote, environment
    )


async def find_route(
    services: Services, repository: Repository, remote: str, push_remote: str | None, environment: Mapping[str, str]
) -> Route:
    """Find a route by asking GitHub. Raises unless `gh` is there, logged in and online."""
    base = await name_of(repository.remote(remote, environment), environment)
    pushed_to = repository.remote(push_remote or remote, environment)
    source = services.github(await name_of(pushed_to, environment, for_push=True), environment)
    return Route(pushed_to, await source.describe(), services.github(base, environment))


async def github_warnings(
    services: Services, repository: Repository, settings: IntegrationSettings, environment: Mapping[str, str]
) -> list[str]:
    """Say what the hub will miss of a project's pull requests, as the login of `gh` may not read it."""
    if not settings.target_remote:
        return []
    name = await name_of(repository.remote(settings.target_remote, environment), environment)
    return await permission_warnings(services.github(name, environment))
