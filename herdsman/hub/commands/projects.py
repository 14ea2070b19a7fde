"""Finds the project that a command applies to."""

from pathlib import Path

from herdsman.adapters.git.location import Location, locate
from herdsman.core.projects import register_project
from herdsman.hub.call import CommandContext
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.roles import Role
from herdsman.store.tables import Project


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


async def require_project(call: CommandContext) -> Project:
    """Return the project that a command names, which the hub knows from then on."""
    return await call.services.store.run(register_project, await require_location(call.require_folder()))


async def locate_for(role: Role, folder: Path) -> Location | None:
    """Find a new session's project. A Manager needs one, a Lead may have one, and a Chief has none."""
    if role is Role.MANAGER:
        return await require_location(folder)
    return await locate(folder) if role is Role.LEAD else None
