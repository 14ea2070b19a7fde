"""Reaches the hub from another process. It uses only the standard library, so that a command starts at once.

    Tools, as a session       `Client` (blocking.py) and `AsyncClient` (asynchronous.py), on mcp.py and endpoint.py
    Commands, as the person   `Connection` (connection.py), and `Feed` (feed.py) for reads that outlast a restart
    MCP over stdio            bridge/

All of them send a request through http.py, on a connection of its own. startup.py finds the hub, starts it, or
replaces one of an older version.

`make reference` writes tools.py and commands.py from the hub's declarations. Their methods have no bodies:
`RemoteMethod` turns each into a `call` of that name.

Invariants:

- A request that may change something is sent once. It is tried again only while nothing has been sent.
- A caller that gives up closes its connection, so that the hub hands it no message that nobody would read.
- A token goes only to loopback, and never through a proxy.
- A client that only waits or watches never starts a hub that the person has stopped.
"""
