"""Calls the hub without blocking the event loop."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

import anyio

from herdsman.client.commands import Commands
from herdsman.client.feed import Feed
from herdsman.client.startup import revive
from herdsman.model.answers import JsonObject
from herdsman.model.api.commands import Board, TranscriptChunk
from herdsman.model.errors import HerdsmanError
from herdsman.settings.home import Home

T = TypeVar("T")

_WAIT_SECONDS = 20
_FRAME_SECONDS = 0.25  # between two answers, so that a busy hub is read a few times a second at most
_RETRY_SECONDS = 0.5


class Hub(Commands):
    """The person's commands as coroutines, and the two feeds that `top` follows."""

    def __init__(self, home: Home) -> None:
        self._feed = Feed(home, revive)

    async def call(self, command: str, /, **arguments: object) -> JsonObject:
        """Send a command once only, since it may change something."""
        return await _in_thread(lambda: self._feed.hub().call(command, **arguments))

    async def boards(self, on_disconnect: Callable[[str], None]) -> AsyncIterator[Board]:
        """Yield the whole board, and then each change to it."""
        cursor = ""
        while True:
            board = await _until_answered(
                partial(self._feed.watch, cursor=cursor, timeout=_WAIT_SECONDS), on_disconnect
            )
            yield board
            cursor = board["cursor"]
            await anyio.sleep(_FRAME_SECONDS)

    async def transcript_chunks(self, session: str, limit: int) -> AsyncIterator[TranscriptChunk]:
        """Yield the end of a session's transcript, and then each addition to it."""
        request = partial(self._feed.transcript, session=session, limit=limit, timeout=_WAIT_SECONDS)
        while True:
            chunk = await _until_answered(request, lambda _: None)
            yield chunk
            request = partial(request, cursor=chunk["cursor"], since=chunk["since"])
            await anyio.sleep(_FRAME_SECONDS)


async def _until_answered(request: Callable[[], T], on_disconnect: Callable[[str], None]) -> T:
    """Repeat a request until a hub answers. A hub that has died is started again, and a stopped one is waited for."""
    while True:
        try:
            return await _in_thread(request)
        except HerdsmanError as error:
            on_disconnect(error.message)
            await anyio.sleep(_RETRY_SECONDS)


async def _in_thread(call: Callable[[], T]) -> T:
    """Run `call` in a daemon thread, so that a long poll holds up neither a key nor the exit."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
