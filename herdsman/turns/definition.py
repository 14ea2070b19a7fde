"""What an Agent's definition changes about its harness."""

from dataclasses import replace

from herdsman.harness.port import PermissionRequest, Program
from herdsman.model.definitions import MODEL_ALIASES, Definition
from herdsman.model.toolset import Ability, Toolset
from herdsman.policy.shell import steps_of

_ABILITY_OF_KIND = {
    "read": Ability.READ,
    "search": Ability.SEARCH,
    **dict.fromkeys(["edit", "delete", "move"], Ability.EDIT),
    "execute": Ability.EXECUTE,
    "fetch": Ability.FETCH,
}


def thinking_of(definition: Definition | None) -> str | None:
    return definition.thinking.lower() if definition and definition.thinking else None


def withholds(toolset: Toolset, request: PermissionRequest) -> bool:
    """A request that gives neither a name nor a kind may be for one of the hub's tools, so it is not withheld."""
    ability = _ABILITY_OF_KIND.get(request.kind)
    if not (toolset.allows(request.tool) if request.tool else not ability or toolset.has(ability)):
        return True
    if ability is Ability.EXECUTE and toolset.limits_commands:
        steps = steps_of(request.command or "")
        return not (steps and toolset.allows_commands(steps))
    return False


def with_model_of(definition: Definition | None, program: Program) -> Program:
    if not (definition and (model := definition.model)) or model.lower() == "inherit":
        return program
    if program.entry.model_aliases and model.lower() in MODEL_ALIASES:
        return replace(program, model=model.lower())
    if definition.written_for == program.name:  # perhaps long ago, for a model that is gone
        return replace(program, preferred_model=model)
    return replace(program, model=definition.required_model or program.model)
