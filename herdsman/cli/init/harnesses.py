"""Finds the harnesses that the person has. Whether each is logged in is the doctor's to say."""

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
    ready: list[str]
    lacking_adapter: list[str]
    chosen: str | None  # for the project's file, which must not override a choice of the person's
    to_install: str | None = None  # the one that `run` would take, if it is not there
    obstacle: str | None = None  # whatever else keeps `run` from starting, with its cure


def find_harnesses(home: Home, environment: Mapping[str, str]) -> Harnesses:
    own, path = parse_settings(*config_in(home.path)), environment.get("PATH", "")
    programs = Programs(home, own, environment)
    in_use = {programs.choice(role)[0] for role in Role}
    ready = []
    for name in programs.names:
        with suppress(HerdsmanError):
            program = programs.choose(Role.LEAD, name)
            is_there = shutil.which(program.command[0], path=program.environment.get("PATH", path))
            if is_there and (name != BUILTIN or name in in_use):
                ready.append(name)
    owned = (name for name, entry in CATALOG.items() if shutil.which(entry.own_command, path=path))
    found = Harnesses(
        ready=ready,
        lacking_adapter=[name for name in owned if name not in ready],
        chosen=None if _chooses(own) else next(iter(ready), None),
    )
    try:
        for role in _NEEDED_BY_RUN:
            programs.choose(role)
    except NotInstalledError as error:
        return replace(found, to_install=error.name)
    except HerdsmanError as error:
        return replace(found, obstacle=error.message)
    return found


def _chooses(own: Settings) -> bool:
    """A model counts, since its name means something to one harness only."""
    for_a_role = any(role.harness or role.model for role in map(own.roles.of, Role))
    defines_one = any(harness.command or name not in CATALOG for name, harness in own.harnesses.items())
    return bool(own.harness or own.model) or for_a_role or defines_one
