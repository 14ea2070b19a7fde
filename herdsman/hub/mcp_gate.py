"""Hands a session's request to the MCP SDK, and finds out whether the answer reached its caller."""

from contextlib import suppress

import anyio
from starlette.requests import Request
from starlette.types import Message, Send

from herdsman.door.door import Door
from herdsman.door.inbox import Inbox
from herdsman.hub.long_calls import LongCalls
from herdsman.hub.mcp_server import VISIT, Visit, mcp_endpoint
from herdsman.hub.tool_changes import standing_stream
from herdsman.model.errors import HerdsmanError
from herdsman.model.json_text import object_in
from herdsman.store.tables import Session


class McpGate:
    def __init__(self, door: Door) -> None:
        self.endpoint = mcp_endpoint(door)
        self._services = door.services
        self._long_calls = LongCalls()

    async def serve(self, session: Session, request: Request, body: bytes, send: Send) -> None:
        if request.method == "GET":
            stream = standing_stream(self._services, session, request.headers.get("last-event-id"))
            await stream(request.scope, request.receive, send)
        else:
            await self._relay(session, request, body, send)

    async def _relay(self, session: Session, request: Request, body: bytes, send: Send) -> None:
        match rpc := object_in(body) or {}:
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                self._long_calls.give_up(session.id, request_id)
        inbox = Inbox(session.id)
        unread = [{"type": "http.request", "body": body}]
        caller_gone = arrived = False

        async def replay() -> Message:
            nonlocal caller_gone
            message = unread.pop() if unread else await request.receive()
            caller_gone |= message["type"] == "http.disconnect"
            return message

        async def watch(message: Message) -> None:
            nonlocal arrived
            arrived |= inbox.handed_out and not caller_gone
            if message["type"] == "http.response.start" and rpc.get("method") == "initialize":
                # It means nothing to a stateless server, but without one some clients listen for no notifications.
                message["headers"] = [*message["headers"], (b"mcp-session-id", session.id.encode())]
            await send(message)

        try:
            scope = {**request.scope, VISIT: Visit(session, inbox, self._long_calls)}
            await self.endpoint.handle_request(scope, replay, watch)
        finally:
            with anyio.CancelScope(shield=True), suppress(HerdsmanError):  # else the next start takes them back
                if not inbox.went_out_empty:
                    await self._services.store.run(inbox.settle, arrived=arrived)
