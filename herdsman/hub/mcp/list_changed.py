"""Tells an MCP client that its tool list has changed, by the means of either era of the protocol."""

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
    """For a client of 2025, which asks with a GET. Stateless, the SDK would hold that open and send nothing."""

    async def events() -> AsyncIterator[dict[str, str]]:
        # An event's ID is the place that the client knows of, so one that comes back hears what it missed.
        yield {"id": (known := last_event or _place_of(session))}
        async for place in _new_places(services, session, known):
            yield {"id": place, "data": _NOTIFICATION}

    return EventSourceResponse(events(), ping=_PING_SECONDS)


async def subscription(
    services: Services,
    session: Session,
    context: ServerRequestContext[Any, Any],
    wanted: types.SubscriptionsListenRequestParams,
) -> types.SubscriptionsListenResult:
    """For a client of 2026."""
    listen = ListenHandler(bus := InMemorySubscriptionBus())

    async def publish() -> None:
        async for _ in _new_places(services, session, _place_of(session)):
            await bus.publish(ToolsListChanged())
        listen.close()

    async with background() as tasks:
        tasks.start_soon(publish)
        return await listen(context, wanted)


async def _new_places(services: Services, session: Session, known: str) -> AsyncIterator[str]:
    """Until the session or the hub is stopped."""

    def look(tx: Tx) -> str | None:
        place = _place_of(still_holder(tx, session))
        return None if place == known else place

    with suppress(HerdsmanError):
        while True:
            yield (known := await services.wait(Topic.SESSION, session.id, look))


def _place_of(session: Session) -> str:
    return f"assigned-{session.role}" if session.assignment else session.role
