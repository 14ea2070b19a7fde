"""Tells an MCP client that its tool list has changed, in the protocol's versions of both 2025 and 2026."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from sse_starlette import EventSourceResponse

from herdsman.adapters.concurrency import background
from herdsman.core.services import Services
from herdsman.core.sessions.auth import still_holder
from herdsman.model.errors import HerdsmanError
from herdsman.store.signals import Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_NOTIFICATION = json.dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
_PING_SECONDS = 120  # Node.js hangs up after 300 of silence


def standing_stream(services: Services, session: Session, last_event: str | None) -> EventSourceResponse:
    """Serve the GET with which a client of 2025 listens. A stateless SDK would hold it open and send nothing."""

    async def events() -> AsyncIterator[dict[str, str]]:
        # An event's ID is the position that the client knows of, so that on reconnecting it hears what it missed.
        yield {"id": (known := last_event or _position_of(session))}
        async for position in _new_positions(services, session, known):
            yield {"id": position, "data": _NOTIFICATION}

    return EventSourceResponse(events(), ping=_PING_SECONDS)


async def subscription(
    services: Services,
    session: Session,
    context: ServerRequestContext[Any, Any],
    wanted: types.SubscriptionsListenRequestParams,
) -> types.SubscriptionsListenResult:
    """Serve the subscription with which a client of 2026 listens."""
    listen = ListenHandler(bus := InMemorySubscriptionBus())

    async def publish() -> None:
        async for _ in _new_positions(services, session, _position_of(session)):
            await bus.publish(ToolsListChanged())
        listen.close()

    async with background() as tasks:
        tasks.start_soon(publish)
        return await listen(context, wanted)


async def _new_positions(services: Services, session: Session, known: str) -> AsyncIterator[str]:
    """Yield each new position of a session, until the session or the hub is stopped."""

    def look(tx: Tx) -> str | None:
        position = _position_of(still_holder(tx, session))
        return None if position == known else position

    with suppress(HerdsmanError):
        while True:
            yield (known := await services.wait(Topic.SESSION, session.id, look))


def _position_of(session: Session) -> str:
    """Name a session's position in the hierarchy, which decides its tools."""
    return f"assigned-{session.role}" if session.assignment else session.role
