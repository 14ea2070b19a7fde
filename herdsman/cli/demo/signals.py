"""Handles signals so that the demo always cleans up, whichever signal ends it and whenever that comes."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


def exit_on_signals() -> AbstractContextManager[None]:
    """Turn signals into `SystemExit`. By default a closed terminal or a `kill` would skip the cleanup."""
    return _signal_handler(lambda number: sys.exit(128 + number))


@contextmanager
def defer_signals() -> Iterator[None]:
    """Delay signals until the block ends. A signal mask would not do, since child processes inherit it."""
    received: list[int] = []
    with _signal_handler(received.append):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _signal_handler(handle: Callable[[int], None]) -> Iterator[None]:
    with ExitStack() as restoring:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            restoring.callback(signal.signal, number, signal.signal(number, lambda number, _: handle(number)))
        yield
