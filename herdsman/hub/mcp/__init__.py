"""The MCP endpoint, /mcp, on which sessions call tools.

http.py authenticates a request and passes it to `McpEndpoint` (server.py), which runs the SDK's server on it. The SDK's
handlers call the dispatcher. The server is stateless and answers over SSE, because in the SDK's other modes a wait
goes on after its caller has gone. This package adds what the SDK then lacks:

- It finds out whether a result reached its caller. If not, the messages in that result go back to the mailbox.
- It reports progress on a long call, and matches a cancellation to its call.
- It tells a client that its tools have changed with its role (list_changed.py).

The SDK is slow to import, so hub/server.py loads this package only once the hub answers commands.
"""
