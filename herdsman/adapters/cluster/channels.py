"""Multiplexes channels over calls that may fail or be repeated. Each frame is numbered, and kept until acknowledged."""

import itertools
import math
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import anyio
from anyio.abc import ObjectReceiveStream, TaskGroup

from herdsman.adapters.concurrency import Notifier
from herdsman.model.errors import Code, HerdsmanError, TransientError
from herdsman.model.fixed_limits import MIB

_MAX_UNSENT_BYTES = 8 * MIB


class MachineAwayError(TransientError):
    """A machine, or the scheduler that leads to it, cannot be reached."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.UNAVAILABLE, message)


class _Kind(Enum):
    OPEN = auto()
    ITEM = auto()
    CLOSE = auto()


class _Frame(NamedTuple):
    channel: int
    kind: _Kind
    content: bytes = b""


@dataclass(frozen=True)
class Batch:
    first: int  # the number of its first frame
    frames: Sequence[_Frame]


class Channel(ObjectReceiveStream[Any]):
    """A two-way stream of pickled items."""

    def __init__(self, mux: "Multiplexer", number: int) -> None:
        self.ended = anyio.Event()  # the other end has closed it. Items may still be left to receive
        self._mux = mux
        self._number = number
        self._arrivals, self._items = anyio.create_memory_object_stream[bytes](math.inf)
        self._is_closed = False

    async def send(self, item: object) -> None:
        """Send an item. It is dropped if either end has closed the channel."""
        await self._mux.wait_for_room()
        if not (self._is_closed or self.ended.is_set()):
            self._mux.post(_Frame(self._number, _Kind.ITEM, pickle.dumps(item)))

    async def receive(self) -> Any:
        """Return the next item, or raise it if it is a `HerdsmanError`."""
        try:
            item = pickle.loads(await self._items.receive())
        except anyio.EndOfStream:
            self._mux.raise_if_cut()
            raise
        if isinstance(item, HerdsmanError):
            raise item
        return item

    async def aclose(self) -> None:
        """Close the channel, and wait until the other end has closed it too, even if cancelled."""
        if not self._is_closed:
            self._is_closed = True
            self._mux.post(_Frame(self._number, _Kind.CLOSE))
        with anyio.CancelScope(shield=True), self._items:
            await self.ended.wait()

    def arrive(self, content: bytes) -> None:
        if not self._is_closed:
            self._arrivals.send_nowait(content)

    def end(self) -> None:
        self._arrivals.close()
        self.ended.set()


class Multiplexer:
    """One end of the connection between a hub and a machine. `serve` handles each channel that the other end opens.

    It does no I/O: its owner carries the batches from `outgoing` to the other end's `take`.
    """

    def __init__(self, serve: Callable[[Channel], Awaitable[None]], tasks: TaskGroup, *, is_hub: bool) -> None:
        self.received = 0
        self._serve = serve
        self._tasks = tasks
        self._numbers = itertools.count(int(is_hub), 2)  # odd for the hub's channels, even for the machine's
        self._channels: dict[int, Channel] = {}
        self._unsent: list[_Frame] = []
        self._unsent_bytes = 0
        self._sent = 0
        self._changes = Notifier()
        self._cut_reason: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Channel]:
        self.raise_if_cut()
        number = next(self._numbers)
        self._channels[number] = channel = Channel(self, number)
        self.post(_Frame(number, _Kind.OPEN))
        async with channel:
            yield channel

    def post(self, frame: _Frame) -> None:
        self._unsent.append(frame)
        self._unsent_bytes += len(frame.content)
        self._changes.announce()

    async def wait_for_room(self) -> None:
        await self._changes.until(lambda: self._unsent_bytes < _MAX_UNSENT_BYTES or self._cut_reason)

    async def outgoing(self, acknowledged: int, seconds: float = math.inf) -> Batch:
        """Drop the `acknowledged` frames and return the rest, waiting up to `seconds` for there to be any."""
        if (known := acknowledged - self._sent) > 0:
            self._unsent_bytes -= sum(len(frame.content) for frame in self._unsent[:known])
            self._unsent, self._sent = self._unsent[known:], acknowledged
            self._changes.announce()
        with anyio.move_on_after(seconds):
            await self._changes.until(lambda: self._unsent or self._cut_reason)
        return Batch(self._sent, list(self._unsent))

    def take(self, batch: Batch) -> int:
        """Deliver a batch's frames, skipping those already seen. Return how many have been received in all."""
        for number, kind, content in () if self._cut_reason else batch.frames[self.received - batch.first :]:
            self.received += 1
            if kind is _Kind.OPEN:
                self._channels[number] = channel = Channel(self, number)
                self._tasks.start_soon(self._serve_and_close, channel)
            elif kind is _Kind.ITEM:
                self._channels[number].arrive(content)
            else:
                self._channels.pop(number).end()
        return self.received

    def cut(self, why: str) -> None:
        """End the connection for good. Whatever waits on a channel gets a `MachineAwayError`."""
        self._cut_reason = self._cut_reason or why
        while self._channels:
            self._channels.popitem()[1].end()
        self._changes.announce()

    @property
    def is_cut(self) -> bool:
        return bool(self._cut_reason)

    def raise_if_cut(self) -> None:
        if self._cut_reason:
            raise MachineAwayError(self._cut_reason)

    async def _serve_and_close(self, channel: Channel) -> None:
        async with channel:
            try:
                await self._serve(channel)
            except* MachineAwayError:
                pass
