"""The Cedar schema, and the actions that it declares."""

import functools
import re

import cedarpy

from herdsman.bundled import bundled
from herdsman.policy.questions import Commanding, Context, Merging, Reading, Removing, UsingTool

_CONTEXTS = (Context, Merging, Removing, Reading, UsingTool, Commanding)


@functools.cache
def schema() -> cedarpy.Schema:
    return cedarpy.Schema.from_str((bundled("policies") / "schema.cedarschema").read_text(encoding="utf-8"))


@functools.cache
def actions() -> dict[str, type[Context]]:
    """Each action, with the kind of context that it takes."""
    # cedarpy offers no view of a schema but its canonical text.
    declared = re.findall(r'action "(\w+)"[^;]*?context: \{([^}]*)\}', str(schema()))
    by_fields = {frozenset(context.model_fields): context for context in _CONTEXTS}
    return {action: by_fields[frozenset(re.findall(r'(\w+)"?:', fields))] for action, fields in declared}
