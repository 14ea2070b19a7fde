"""What the hub and its clients share of an answer's form. The typed results are in api/."""

from typing import Any

JsonObject = dict[str, Any]  # one JSON object

CODE_MODE_HEADER = "Herdsman-Code-Mode"  # on an MCP request: a script reads the answer, and not a model
HOOK_HEADER = "Herdsman-Hook"  # beside that: the script is a hook, which hands the messages on to a model
