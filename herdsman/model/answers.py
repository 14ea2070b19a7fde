"""What every tool and command gives back."""

from typing import Any

JsonObject = dict[str, Any]  # one JSON object

CODE_MODE_HEADER = "Herdsman-Code-Mode"  # on an MCP request: a script reads the answer, and not a model
