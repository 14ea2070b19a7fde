"""Imports, which are most of a hub's start."""

import gc
import importlib
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


@contextmanager
def uncollected() -> Iterator[None]:
    """Or the garbage collector walks the libraries again and again as they load, and later in the middle of calls."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


async def preload(module: str) -> None:
    """In a thread, so that commands are answered meanwhile."""
    with uncollected():
        await anyio.to_thread.run_sync(importlib.import_module, module)
