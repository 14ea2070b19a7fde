"""Speeds up imports, which take most of a hub's start."""

import gc
import importlib
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause the garbage collector, and then exempt all that exists from it.

    Otherwise it walks the libraries again and again as they load, and later in the middle of calls.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


async def preload(module: str) -> None:
    """Import a module in a thread, so that commands are answered meanwhile."""
    with gc_paused():
        await anyio.to_thread.run_sync(importlib.import_module, module)
