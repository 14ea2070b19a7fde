"""Makes sure that cleaning up happens, whichever signal ends the demo and whenever it comes."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


def exit_on_signals() -> AbstractContextManager[None]:
    """Leave by an exception, where a closed terminal or a `kill` would end the process on the spot."""
    return _handling(lambda number: sys.exit(128 + number))


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put signals off until the block is over. A signal mask would not do: child processes inherit it."""
    received: list[int] = []
    with _handling(received.append):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handling(handle: Callable[[int], None]) -> Iterator[None]:
    with ExitStack() as restoring:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            restoring.callback(signal.signal, number, signal.signal(number, lambda number, _: handle(number)))
        yield
