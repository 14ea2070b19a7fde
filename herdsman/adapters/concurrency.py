"""Small tools on top of anyio: background tasks that live as long as a block, and wake-ups."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

E = TypeVar("E", bound=Exception)


class Notifier:
    """Wakes every task that waits for some state in memory to change."""

    def __init__(self) -> None:
        self._next = anyio.Event()

    def announce(self) -> None:
        self._next.set()
        self._next = anyio.Event()

    async def wait(self) -> None:
        await self._next.wait()

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            await self.wait()


@asynccontextmanager
async def background() -> AsyncIterator[TaskGroup]:
    """Open a task group that is cancelled when the block ends. A lone error is raised bare, not in a group."""
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        if len(group.exceptions) > 1:
            raise
        error = group.exceptions[0]
        raise error from error.__cause__


@asynccontextmanager
async def cancelled_when(happens: Callable[[], Awaitable[object]]) -> AsyncIterator[TaskGroup]:
    """Like `background`, but the block is cancelled as soon as `happens` returns."""

    async def watch() -> None:
        await happens()
        tasks.cancel_scope.cancel()

    async with background() as tasks:
        tasks.start_soon(watch)
        yield tasks


def first_of(kind: type[E], error: BaseException) -> E | None:
    """Find an error of this kind, inside exception groups too, since several tasks may meet one fault at once."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, (first_of(kind, each) for each in error.exceptions)), None)
    return error if isinstance(error, kind) else None
