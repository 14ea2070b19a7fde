"""Runs transactions on one thread, and commits those that wait together with one sync to disk."""

import asyncio
import math
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import anyio
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, IntegrityError

from herdsman.adapters.concurrency import background
from herdsman.model.errors import Code, TransientError
from herdsman.store.changes import ChangeLog
from herdsman.store.engine import open_engine
from herdsman.store.signals import Signals, Topic
from herdsman.store.transaction import Tx

P = ParamSpec("P")
T = TypeVar("T")


class StoreError(TransientError):
    def __init__(self, path: Path, cause: BaseException) -> None:
        message = f"The store at {path} failed: {cause}. Nothing changed. Check the disk, then try again."
        super().__init__(Code.UNAVAILABLE, message)


@dataclass
class _Job:
    work: Callable[[Tx], Any]
    done: anyio.Event = field(default_factory=anyio.Event)
    signals: set[tuple[Topic, str]] = field(default_factory=set)
    result: Any = None
    error: Exception | None = None


class Store:
    def __init__(self, path: Path) -> None:
        self.signals = Signals()
        self.changes = ChangeLog(self.signals)
        self._path = path
        self._submit, self._submitted = anyio.create_memory_object_stream[_Job](math.inf)

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator[Self]:
        store = cls(path)
        with ThreadPoolExecutor(1, "store") as thread:
            connection = await asyncio.wrap_future(thread.submit(store._connect))
            try:
                async with background() as tasks:
                    tasks.start_soon(store._write, thread, connection)
                    with store._submit:
                        yield store
            finally:
                thread.submit(connection.close)

    async def run(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work(tx, ...)` as one transaction, and return once it is on disk. If it raises, nothing changed."""
        await anyio.lowlevel.checkpoint_if_cancelled()
        job = _Job(lambda tx: work(tx, *args, **kwargs))
        self._submit.send_nowait(job)
        with anyio.CancelScope(shield=True):  # it will happen anyway, so let the caller know that it did
            await job.done.wait()
        if job.error:
            raise job.error
        result: T = job.result
        return result

    async def until(self, topic: Topic, key: str, look: Callable[[Tx], T | None]) -> T:
        """Run `look` now and after each such signal, until it finds something."""
        while True:
            with self.signals.expect(topic, key) as signal:
                if found := await self.run(look):
                    return found
                await signal.wait()

    async def _write(self, thread: ThreadPoolExecutor, connection: Connection) -> None:
        # Shielded, as whoever is being cancelled still has an outcome to store. It ends when the stream is closed.
        with anyio.CancelScope(shield=True), self._submitted:
            async for first in self._submitted:
                batch = [first, *(self._submitted.receive_nowait() for _ in range(self._waiting()))]
                await asyncio.wrap_future(thread.submit(self._commit, connection, batch))
                for job in batch:
                    job.done.set()
                for topic, key in set().union(*(job.signals for job in batch)):
                    self.signals.fire(topic, key)

    def _waiting(self) -> int:
        return self._submitted.statistics().current_buffer_used

    def _connect(self) -> Connection:
        with self._translated_errors():
            return open_engine(self._path).connect()

    def _commit(self, connection: Connection, batch: list[_Job]) -> None:
        try:
            with self._translated_errors(), connection.begin():
                for job in batch:
                    _attempt(connection, job)
        except Exception as error:
            for job in batch:
                job.error = error

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, OSError) as error:
            raise StoreError(self._path, _first_cause(error)) from error


def _first_cause(error: BaseException) -> BaseException:
    """The error behind a failed rollback. A full disk ends the whole transaction, so the rollback fails too."""
    while isinstance(error.__context__, DBAPIError | sqlite3.Error):
        error = error.__context__
    return error


def _attempt(connection: Connection, job: _Job) -> None:
    """Run one job in a savepoint. Its own failure undoes it alone; one of the disk undoes the whole batch."""
    try:
        with Tx(connection) as tx:
            job.result = job.work(tx)
            tx.commit()
            job.signals = tx.signals
    except Exception as error:
        if isinstance(error, DBAPIError) and not isinstance(error, IntegrityError):
            raise
        job.error = error
