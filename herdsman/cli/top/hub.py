"""The hub, for a program that must not block."""

import asyncio
import functools
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import Any

import anyio

from herdsman.client.feed import Feed
from herdsman.client.startup import revive
from herdsman.model.answers import JsonObject
from herdsman.model.errors import HerdsmanError
from herdsman.settings.home import Home

_WAIT_SECONDS = 20
_FRAME_SECONDS = 0.25  # between two answers, so that a busy herd is read a few times a second at most
_LOOK_AGAIN_SECONDS = 0.5


class Hub:
    def __init__(self, home: Home) -> None:
        self._feed = Feed(home, revive)

    async def ask(self, command: str, /, **arguments: object) -> JsonObject:
        """Once, since it may change something."""
        return await _in_thread(lambda: self._feed.hub().ask(command, **arguments))

    async def follow(self, command: str, on_loss: Callable[[str], None], **arguments: object) -> AsyncIterator[Any]:
        """Each answer of a feed. A hub that has died is started again, and one that was stopped is waited for."""
        while True:
            try:
                answer = await _in_thread(
                    functools.partial(self._feed.ask, command, timeout=_WAIT_SECONDS, **arguments)
                )
            except HerdsmanError as error:
                on_loss(error.message)
                await anyio.sleep(_LOOK_AGAIN_SECONDS)
                continue
            yield answer
            arguments |= {name: answer[name] for name in ("cursor", "since") if name in answer}
            await anyio.sleep(_FRAME_SECONDS)


async def _in_thread(call: Callable[[], JsonObject]) -> JsonObject:
    """In a thread that nothing waits for, so that a long wait holds up neither a key nor the exit."""
    outcome: Future[JsonObject] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
