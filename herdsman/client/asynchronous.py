"""The client for asyncio. It runs each of the blocking client's calls in a thread."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Self

from herdsman.client.joining import JoinRole, joined
from herdsman.client.mcp import McpCall
from herdsman.client.tools import Tools
from herdsman.model.answers import JsonObject


class AsyncClient(Tools):
    """`Client`, with calls to await. A cancelled call hangs up, so that a wait consumes no later message."""

    @classmethod
    @asynccontextmanager
    async def join(cls, role: JoinRole, *, name: str | None = None, folder: str | Path = ".") -> AsyncIterator[Self]:
        """Be a new attached session in `folder`, until the block ends or this process does."""
        session = ExitStack()
        with _own_thread() as thread:
            try:
                joining = thread.submit(session.enter_context, joined(role, name, folder))
                yield cls._at(await asyncio.wrap_future(joining))
            finally:  # in the same thread, so that it also follows a join whose caller was cancelled
                await asyncio.shield(asyncio.wrap_future(thread.submit(session.close)))

    async def call(self, tool: str, /, **arguments: object) -> JsonObject:
        """Call any tool by its name."""
        call = McpCall(self._endpoint, tool, arguments)
        with _own_thread() as thread:
            try:
                return await asyncio.wrap_future(thread.submit(call.run))
            finally:
                call.hang_up()


@contextmanager
def _own_thread() -> Iterator[Executor]:
    """Provide a thread for one call. A few long waits would fill the loop's own pool, and hold up the rest."""
    thread = ThreadPoolExecutor(1, "herdsman")
    try:
        yield thread
    finally:
        thread.shutdown(wait=False)
