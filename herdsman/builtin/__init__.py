"""The built-in harness: a coding agent on pydantic-ai that speaks ACP over stdio, in a process of its own.

The hub starts it as `python -m herdsman.builtin`, and drives it like any other harness. `agent` answers ACP's requests.
A prompt becomes a turn in `session`, which repeats until the model calls no tool:

1. `language_model` asks the model, with the system prompt of `instructions` and the `conversation` so far.
2. `tool_call` runs each call of the reply in order, and asks the client before any edit or command.

The tools (`tool`) are the harness's own (`file_tools`, `command_tools`) and those of MCP servers, the hub's among them
(`mcp_tools`).

Invariants:

- The conversation is on disk after every step, so a killed harness resumes where it was.
- A failed tool call is text for the model, and the turn goes on.
- A command's process group ends with the command, even if the harness is killed (`command`).
- When the context is full, the older half of the steps is dropped, and the model is told so.
"""
