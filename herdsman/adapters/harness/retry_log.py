"""Follows the retries that a harness only logs on its standard error, and says nothing of over ACP."""

from collections.abc import Callable

import anyio

from herdsman.adapters.concurrency import Notifier

_LONGEST_WAIT_SECONDS = 120
_LINE_BYTES = 2000


class RetryLog:
    def __init__(self, error_in: Callable[[str], str | None]) -> None:
        self._error_in = error_in  # finds a provider's error in one line
        self._unfinished_line = b""
        self._latest: str | None = None  # the error that was logged since the harness's last message
        self._repeated: str | None = None  # the last error of this prompt that came straight after another
        self._changes = Notifier()

    def begin_prompt(self) -> None:
        self._latest = self._repeated = None

    def read(self, stderr: bytes) -> None:
        """Take the next piece of the standard error."""
        *lines, rest = (self._unfinished_line + stderr).split(b"\n")
        self._unfinished_line = rest[:_LINE_BYTES]
        for line in lines:
            if error := self._error_in(line[:_LINE_BYTES].decode(errors="replace")):
                if self._latest:
                    self._repeated = error
                self._latest = error
                self._changes.announce()

    def note_message(self) -> None:
        """Note that the harness has sent a message, and so is not waiting."""
        if self._latest:
            self._latest = None
            self._changes.announce()

    def shows_retries_of(self, error: str) -> bool:
        return bool(self._repeated and self._repeated in error)

    async def error_before_long_wait(self) -> str:
        """Wait until the harness has logged an error, and then been silent for long. Return that error."""
        while True:
            error = self._latest
            with anyio.move_on_after(_LONGEST_WAIT_SECONDS if error else None) as silence:
                await self._changes.wait()
            if error and silence.cancelled_caught:
                return error
