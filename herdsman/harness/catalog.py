"""Chooses the program that a session runs."""

import sys

from herdsman.harness.port import Program
from herdsman.home import Home
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.roles import Role
from herdsman.settings.schema import HarnessSettings, Settings

BUILTIN = "builtin"
_BUILTIN_COMMAND = [sys.executable, "-P", "-m", "herdsman.builtin"]


def choose_program(home: Home, settings: Settings, role: Role, harness: str | None, model: str | None) -> Program:
    """What was asked for, else what the role's settings say, else the general ones, else the first that there is."""
    of_role = settings.roles.of(role)
    general = settings.harness or next(iter(settings.harnesses), None)
    usual = of_role.harness or general
    name = harness or usual or BUILTIN
    # A model's name means something to one harness only, so it does not follow a session to another.
    model = model or (of_role.model if usual in (name, None) else None)
    model = model or (settings.model if general in (name, None) else None)

    if name != BUILTIN and name not in settings.harnesses:
        known = listing(dict.fromkeys([*settings.harnesses, BUILTIN]))
        raise HerdsmanError(
            Code.NOT_FOUND,
            f"There is no harness `{name}`. There are: {known}. "
            f"To add an ACP agent, give its `command` under [harnesses.{name}] in {home.config}.",
        )
    entry = settings.harnesses.get(name, HarnessSettings())
    if name != BUILTIN and not entry.command:
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"[harnesses.{name}] has no `command`. Add one in {home.config}.")
    if not entry.command and not model:
        raise HerdsmanError(Code.NOT_FOUND, _how_to_get_one(home, role))
    return Program(name, entry.command or _BUILTIN_COMMAND, entry.env, model)


def _how_to_get_one(home: Home, role: Role) -> str:
    return (
        f"No harness is ready to run a {role.title()}. Write one of these in {home.config}.\n\n"
        "The built-in one, with your provider's API key in the environment:\n"
        '  harness = "builtin"\n'
        '  model = "anthropic:claude-sonnet-5-5"\n\n'
        "Any agent that speaks ACP:\n"
        "  [harnesses.mine]\n"
        '  command = ["my-agent", "--acp"]'
    )
