"""A harness's standard streams, as the ACP SDK's transport."""

import json
from contextlib import suppress
from typing import Any

import anyio
from anyio.streams.buffered import BufferedByteReceiveStream

from herdsman.model.json_text import object_in, well_formed_json
from herdsman.model.limits import MIB
from herdsman.process.child import Streams

_LONGEST_LINE_BYTES = 64 * MIB
_KEPT_LENGTH = 2000
_LAST_WORDS_SECONDS = 0.5


class Pipes:
    """The SDK's own transport takes asyncio streams only, and drops a whole message for one byte of bad UTF-8."""

    def __init__(self, process: Streams) -> None:
        if not (process.stdin and process.stdout and process.stderr):
            raise ValueError("a harness needs all three pipes")
        self.process = process
        self.ended = anyio.Event()
        self.banner = ""  # the end of what it printed that is not ACP
        self._input, self._errors = process.stdin, process.stderr
        self._output = process.stdout
        self._lines = BufferedByteReceiveStream(process.stdout)
        self._sending = anyio.Lock()
        self._stderr = b""
        self._errors_ended = anyio.Event()

    async def send(self, message: dict[str, Any]) -> None:
        try:
            async with self._sending:
                await self._input.send(json.dumps(message).encode() + b"\n")
        except (anyio.BrokenResourceError, anyio.ClosedResourceError) as error:
            raise ConnectionError from error

    async def receive(self) -> dict[str, Any] | None:
        with suppress(anyio.IncompleteRead, anyio.ClosedResourceError, anyio.DelimiterNotFound):
            while True:
                line = await self._lines.receive_until(b"\n", _LONGEST_LINE_BYTES)
                if (message := object_in(well_formed_json(line))) is not None:
                    return message
                self.banner = (self.banner + line.decode(errors="replace"))[-_KEPT_LENGTH:]
        self.ended.set()
        return None

    async def close(self) -> None:
        with suppress(OSError):
            await self._input.aclose()

    async def drain_errors(self) -> None:
        """Keep reading, or the harness blocks on a full pipe."""
        async for chunk in self._errors:
            self._stderr = (self._stderr + chunk)[-_KEPT_LENGTH:]
        self._errors_ended.set()

    async def watch_exit(self) -> None:
        """Notice an exit even when a child of the harness keeps its output open."""
        await self.process.wait()
        with anyio.move_on_after(_LAST_WORDS_SECONDS):
            await self.ended.wait()
        await self._output.aclose()

    async def cause_of_end(self) -> str:
        with anyio.move_on_after(_LAST_WORDS_SECONDS):
            await self._errors_ended.wait()
            await self.process.wait()
        status = self.process.returncode
        return "closed its output" if status is None else f"exited with status {status}"

    @property
    def stderr(self) -> str:
        """The end of the standard error."""
        return self._stderr.decode(errors="replace").strip()
