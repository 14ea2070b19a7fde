"""Runs a program with bounded time and output, and leaves none of its processes behind."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process
from anyio.streams.text import TextReceiveStream

from herdsman.builtin.tool import MAX_OUTPUT
from herdsman.model.text import Excerpt, plain_output

_GRACE_SECONDS = 0.5

# Runs its arguments with no input. A guard in their process group waits on the pipe that came as standard input,
# which closes even when the harness is killed outright, and then ends the group.
_GUARD_SCRIPT = """
exec 3<&0 </dev/null
( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec "$@" 3<&-
"""


@dataclass(frozen=True)
class Finished:
    output: str
    exit_code: int | None
    """None if the time ran out."""


async def run_command(arguments: Sequence[str], folder: Path, seconds: float) -> Finished:
    output = Excerpt(MAX_OUTPUT)
    exit_code = None
    process = await anyio.open_process(
        ["/bin/sh", "-c", _GUARD_SCRIPT, "sh", *arguments], cwd=folder, stderr=subprocess.STDOUT, start_new_session=True
    )
    async with process, anyio.create_task_group() as reading:
        assert process.stdout
        reading.start_soon(_read, process.stdout, output)
        try:
            with anyio.move_on_after(seconds):
                exit_code = await process.wait()
        finally:
            await _end_group(process)
        # A child that left the group may hold the pipe open for good.
        reading.cancel_scope.deadline = anyio.current_time() + _GRACE_SECONDS
    return Finished(plain_output(str(output)), exit_code)


async def _read(stream: ByteReceiveStream, output: Excerpt) -> None:
    async for text in TextReceiveStream(stream, errors="replace"):
        output.add(text)


async def _end_group(leader: Process) -> None:
    _signal_group(leader, signal.SIGTERM)  # before SIGKILL, so that Git can remove its lock files
    try:
        with anyio.move_on_after(_GRACE_SECONDS, shield=True):
            await leader.wait()
    finally:
        _signal_group(leader, signal.SIGKILL)


def _signal_group(leader: Process, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
        os.killpg(leader.pid, number)
