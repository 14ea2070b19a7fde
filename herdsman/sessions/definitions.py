"""The definitions that a session can choose from, and the program that runs one."""

from pathlib import Path

import anyio

from herdsman.harness.port import Program
from herdsman.model.definitions import Definition
from herdsman.model.roles import Role
from herdsman.services import Services
from herdsman.settings.definitions import Definitions, read_definitions
from herdsman.settings.schema import Settings
from herdsman.store.tables import Session


async def definitions_for(services: Services, owner: Session, *, own_only: bool = False) -> Definitions:
    user_home = Path(services.environments.of(owner).get("HOME") or Path.home())
    root = owner.project.root if owner.project else None
    return await anyio.to_thread.run_sync(lambda: read_definitions(services.home, root, user_home, own_only=own_only))


def program_for(services: Services, owner: Session, settings: Settings, definition: Definition) -> Program:
    """What the definition or [roles.agent] names. Else the owner's own, which is known to work."""
    programs, of_role = services.programs(owner, settings), settings.roles.agent
    if not (owner.attached or of_role.harness or of_role.model):
        harness, model = programs.choice(owner.role, *owner.program)
        if definition.harness in (None, harness):
            return programs.named(harness, model)
    harness, model = programs.choice(Role.AGENT, definition.harness)
    return programs.named(harness, model or definition.required_model)  # the built-in one does not start with none
