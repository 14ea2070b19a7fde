"""The hub: the one process of a user that serves tools and commands, and runs the workers of `core`.

A request passes through these files:

    http.py       checks Host and Origin, authenticates the token, limits the size, and routes
    mcp/          speaks MCP on /mcp, for a session's tools. /api/NAME, for the person's commands, is plain JSON
    dispatch.py   finds the tool or command, asks the policy, validates the arguments, and turns errors into answers
    tools/        what models call, each with a `ToolContext` (call.py)
    commands/     what the person calls, each with a `CommandContext` (call.py)

`@tool` and `@command` (declare.py) declare each of them once. Its schema, its reference and its client method are
derived from that declaration. routes.py lists the modules to serve, and workers.py the workers to run.

The process starts in __main__.py, which takes the home's lock. server.py then opens the store, recovers from the last
hub (recovery.py) and serves commands. Only then does it load the ACP and MCP SDKs, for the workers and the tools.

Invariants:

- The caller is known by its token alone, and a call does what it asks for only if the policy allows it. Before that, a
  tool may do what the hub would do anyway: retire work whose worktree is gone, or start work that waited longer.
- Every answer is one JSON object with `hub`. A failure has `error`, and is never a traceback.
- Rules that a worker needs too live in `core`, which knows nothing of HTTP, MCP or who is calling.
- Nothing that server.py imports may import the ACP or MCP SDK, which would double the time to the first answer.
"""
