"""The Cedar schema, and the actions that it declares."""

import functools
import re
from dataclasses import dataclass

import cedarpy

from herdsman.bundled import bundled
from herdsman.policy.questions import Commanding, Context, Merging, Reading, Removing, UsingTool

_CONTEXTS = (Context, Merging, Removing, Reading, UsingTool, Commanding)


@dataclass(frozen=True)
class Action:
    has_target: bool
    context: type[Context]


@functools.cache
def schema() -> cedarpy.Schema:
    return cedarpy.Schema.from_str((bundled("policies") / "schema.cedarschema").read_text(encoding="utf-8"))


@functools.cache
def actions() -> dict[str, Action]:
    # cedarpy offers no view of a schema but its canonical text.
    declared = re.findall(r'action "(\w+)"[^;]*?resource: \[([^]]*)\],\s*context: \{([^}]*)\}', str(schema()))
    contexts = {frozenset(context.model_fields): context for context in _CONTEXTS}
    return {
        name: Action(has_target=resources != "Hub", context=contexts[frozenset(re.findall(r'(\w+)"?:', fields))])
        for name, resources, fields in declared
    }
