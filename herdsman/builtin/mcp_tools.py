"""Offers the tools of MCP servers, the hub's among them, to the model."""

import math
from base64 import b64decode
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import mcp
from acp import RequestError
from acp.schema import HttpMcpServer, McpServerStdio
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ContentBlock, ImageContent, TextContent
from pydantic_ai import BinaryImage

from herdsman.builtin.error_codes import INTERNAL_ERROR
from herdsman.builtin.tool import MAX_OUTPUT, Action, Output, Tool, ToolError
from herdsman.model.environment import HUB_HOST
from herdsman.model.harness_tools import Toolset
from herdsman.model.media import image_type
from herdsman.model.text import excerpt
from herdsman.settings.schema import HUB_SERVER

McpServer = HttpMcpServer | McpServerStdio

_SETUP_SECONDS = 60


@asynccontextmanager
async def connect_tools(
    own_tools: Iterable[Tool], servers: Iterable[McpServer], toolset: Toolset, folder: Path
) -> AsyncIterator[dict[str, Tool]]:
    """Connect to the servers, and yield all tools by name. A name that is taken gets its server's as a prefix."""
    tools = {tool.name: tool for tool in own_tools}
    try:
        async with AsyncExitStack() as connections:
            for server in servers:
                try:
                    client = await _connect(server, folder, connections)
                    listed = await _list_tools(client)
                except Exception as error:
                    message = f"The MCP server {server.name} gave no tools: {_sole_cause(error)}"
                    raise RequestError(INTERNAL_ERROR, message) from error
                for tool in listed:
                    if server.name != HUB_SERVER and not toolset.allows(f"mcp__{server.name}__{tool.name}"):
                        continue
                    name = f"{server.name}_{tool.name}" if tool.name in tools else tool.name
                    prepare = partial(_action, client, tool, of_hub=server.name == HUB_SERVER)
                    tools[name] = Tool(name, tool.description or "", tool.input_schema, prepare)
            yield tools
    except ExceptionGroup as group:  # each connection's task groups wrap whatever the turn raises
        raise _sole_cause(group) from None


async def _connect(server: McpServer, folder: Path, connections: AsyncExitStack) -> mcp.Client:
    if isinstance(server, McpServerStdio):
        env = {variable.name: variable.value for variable in server.env}
        transport = stdio_client(
            mcp.StdioServerParameters(command=server.command, args=server.args, env=env, cwd=folder)
        )
    else:
        http = httpx2.AsyncClient(
            headers={header.name: header.value for header in server.headers},
            timeout=None,  # the MCP client has its own timeouts
            trust_env=httpx2.URL(server.url).host not in (HUB_HOST, "localhost"),  # no proxy may get the hub's token
        )
        await connections.enter_async_context(http)
        transport = streamable_http_client(
            server.url,
            http_client=http,
            max_sse_event_size=None,  # refusing a large result would lose the messages that it carries
            keep_open_on_network_error=True,
        )
    return await connections.enter_async_context(mcp.Client(transport, read_timeout_seconds=_SETUP_SECONDS))


async def _list_tools(client: mcp.Client) -> list[mcp.Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _action(client: mcp.Client, tool: mcp.Tool, arguments: dict[str, Any], *, of_hub: bool) -> Action:
    async def call() -> Output:
        # No limit: a call may wait many minutes for another session.
        result = await client.call_tool(tool.name, arguments, read_timeout_seconds=math.inf)
        parts = [_part_of(block) for block in result.content]
        text = "\n".join(part for part in parts if isinstance(part, str))
        if not of_hub:  # the hub bounds its own, and a cut would lose the messages in one
            text = excerpt(text, MAX_OUTPUT)
        if result.is_error:
            raise ToolError(text)
        return Output(text, [part for part in parts if isinstance(part, BinaryImage)])

    return Action(tool.name, "other", call)


def _part_of(block: ContentBlock) -> str | BinaryImage:
    if isinstance(block, TextContent):
        return block.text
    if isinstance(block, ImageContent) and (media_type := image_type(content := b64decode(block.data))):
        return BinaryImage(content, media_type=media_type)
    return f"[{block.type} content left out]"


def _sole_cause(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    return error
