"""Waits for the end of a process that is not our child."""

import os
from contextlib import suppress

import anyio

from herdsman.adapters.process.identity import ProcessId

_POLL_SECONDS = 2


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
