"""Finds the harnesses that the person has installed. Checking their logins is left to the doctor."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from herdsman.adapters.harness.catalog import CATALOG
from herdsman.adapters.harness.installation import NotInstalledError
from herdsman.adapters.harness.selection import BUILTIN, Programs
from herdsman.model.errors import HerdsmanError
from herdsman.model.roles import Role
from herdsman.settings.home import Home
from herdsman.settings.parsing import parse_settings
from herdsman.settings.schema import Settings
from herdsman.settings.sources import config_in

_NEEDED_BY_RUN = (Role.MANAGER, Role.LEAD)


@dataclass(frozen=True)
class Harnesses:
    """What was found. The field names are keys of `init --json`."""

    ready: list[str]
    lacking_adapter: list[str]  # the program is on PATH, but its adapter is not installed
    chosen: str | None  # goes in the project's file. None if that would override the person's own choice
    to_install: str | None = None  # the harness that `run` would use, if it is not installed
    obstacle: str | None = None  # any other reason why `run` cannot start, with the fix


def find_harnesses(home: Home, environment: Mapping[str, str]) -> Harnesses:
    user_settings, path = parse_settings(*config_in(home.path)), environment.get("PATH", "")
    programs = Programs(home, user_settings, environment)
    in_use = {programs.choice(role)[0] for role in Role}
    ready = []
    for name in programs.names:
        with suppress(HerdsmanError):
            program = programs.choose(Role.LEAD, name)
            is_installed = shutil.which(program.command[0], path=program.environment.get("PATH", path))
            if is_installed and (name != BUILTIN or name in in_use):
                ready.append(name)
    on_path = (name for name, entry in CATALOG.items() if shutil.which(entry.own_command, path=path))
    found = Harnesses(
        ready=ready,
        lacking_adapter=[name for name in on_path if name not in ready],
        chosen=None if _has_chosen_harness(user_settings) else next(iter(ready), None),
    )
    try:
        for role in _NEEDED_BY_RUN:
            programs.choose(role)
    except NotInstalledError as error:
        return replace(found, to_install=error.name)
    except HerdsmanError as error:
        return replace(found, obstacle=error.message)
    return found


def _has_chosen_harness(user_settings: Settings) -> bool:
    """Whether the person's settings pick a harness. Naming a model does, as its name fits only one harness."""
    for_a_role = any(role.harness or role.model for role in map(user_settings.roles.of, Role))
    defines_one = any(harness.command or name not in CATALOG for name, harness in user_settings.harnesses.items())
    return bool(user_settings.harness or user_settings.model) or for_a_role or defines_one
