"""Waits for the end of a process: of a child, for a limited time, or of any other."""

import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio

from herdsman.adapters.process.identity import ProcessId

_POLL_SECONDS = 2
_STEP_SECONDS = 0.25


async def exit_status(wait: Callable[[], Awaitable[int]], seconds: float) -> int | None:
    """Wait for a child's exit status, or return None after `seconds`.

    Time for which the machine slept or this process was frozen does not count. It shows as a step that ends late.
    """
    deadline = anyio.current_time() + seconds
    while (step := min(deadline - anyio.current_time(), _STEP_SECONDS)) > 0:
        due = time.monotonic() + step
        with anyio.move_on_after(step):
            return await wait()
        if (late := time.monotonic() - due) > _STEP_SECONDS:
            deadline += step + late
    return None


async def until_exited(process: ProcessId) -> None:
    with suppress(OSError, AttributeError):  # only Linux has pidfd, since 5.3
        await _wait_on_pidfd(process)
    while not process.has_exited():  # noqa: ASYNC110
        await anyio.sleep(_POLL_SECONDS)


async def _wait_on_pidfd(process: ProcessId) -> None:
    descriptor = os.pidfd_open(process.pid)
    try:
        if not process.has_exited():  # otherwise the pid may have been reused
            await anyio.wait_readable(descriptor)
    finally:
        os.close(descriptor)
