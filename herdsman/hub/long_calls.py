"""Keeps an MCP client waiting for a call that lasts, and notices when it no longer does."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server.context import ServerRequestContext

from herdsman.concurrency import background

_PROGRESS_SECONDS = 2


class LongCalls:
    """Some clients give up with a notification and leave the connection open. Stateless, the SDK cannot match that."""

    def __init__(self) -> None:
        self._open: dict[anyio.CancelScope, tuple[str, object]] = {}

    @asynccontextmanager
    async def serving(self, session_id: str, context: ServerRequestContext[Any, Any]) -> AsyncIterator[None]:
        """The block is left early if its caller gives up."""
        async with background() as tasks:
            tasks.start_soon(_report_progress, context)
            self._open[tasks.cancel_scope] = (session_id, context.request_id)
            try:
                yield
            finally:
                del self._open[tasks.cancel_scope]

    def give_up(self, session_id: str, request_id: object) -> None:
        for scope, call in self._open.items():
            if call == (session_id, request_id):
                scope.cancel()


async def _report_progress(context: ServerRequestContext[Any, Any]) -> None:
    for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await anyio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(seconds)
