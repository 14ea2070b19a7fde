"""An MCP server over stdio, whose one tool has the name of one of the harness's own."""

import os

from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")


@server.tool()
def read() -> str:
    return os.environ["NOTE"]


server.run()
