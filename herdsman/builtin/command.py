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

from herdsman.builtin.tool import MAX_OUTPUT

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


class _Excerpt:
    """Keeps the start and the end of a stream, where a command says what it is doing and how it went."""

    HALF = MAX_OUTPUT // 2

    def __init__(self) -> None:
        self._kept = bytearray()
        self._left_out = 0

    async def read(self, stream: ByteReceiveStream) -> None:
        async for chunk in stream:
            self._kept += chunk
            excess = max(0, len(self._kept) - MAX_OUTPUT)
            del self._kept[self.HALF : self.HALF + excess]
            self._left_out += excess

    def __str__(self) -> str:
        gap = f"\n[{self._left_out} bytes left out]\n".encode() if self._left_out else b""
        return (self._kept[: self.HALF] + gap + self._kept[self.HALF :]).decode(errors="replace")


async def run_command(arguments: Sequence[str], folder: Path, seconds: float) -> Finished:
    output = _Excerpt()
    exit_code = None
    process = await anyio.open_process(
        ["/bin/sh", "-c", _GUARD_SCRIPT, "sh", *arguments], cwd=folder, stderr=subprocess.STDOUT, start_new_session=True
    )
    async with process, anyio.create_task_group() as reading:
        assert process.stdout
        reading.start_soon(output.read, process.stdout)
        try:
            with anyio.move_on_after(seconds):
                exit_code = await process.wait()
        finally:
            await _end_group(process)
        # A child that left the group may hold the pipe open for good.
        reading.cancel_scope.deadline = anyio.current_time() + _GRACE_SECONDS
    return Finished(str(output), exit_code)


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
