"""Reads what a program prints, in bounded memory and with no room on disk."""

import asyncio
import os
from collections.abc import Callable
from typing import Self

from herdsman.model.fixed_limits import MIB
from herdsman.model.text import plain_output


class Pipe:
    """A pipe for a program to write to. Each piece goes to `take`, which returns whether it wants more.

    The block's end does not wait for the pipe's, since a job in the background may hold it open. What such a job prints
    later is read and dropped, so that it neither blocks nor dies of a broken pipe.
    """

    def __init__(self, take: Callable[[bytes], bool]) -> None:
        self._take = take
        self._loop = asyncio.get_running_loop()
        self._is_open = True
        self.read_end, self.write_end = os.pipe()

    def __enter__(self) -> Self:
        os.set_blocking(self.read_end, False)
        self._loop.add_reader(self.read_end, self._read)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.write_end)
        self._read()  # the last of the output
        self._read()  # the end of the file, unless a job holds the pipe
        self._take = lambda _: True

    def _read(self) -> None:
        if not self._is_open:
            return
        try:
            piece = os.read(self.read_end, MIB)  # no pipe holds more
        except BlockingIOError:
            return
        if not (piece and self._take(piece)):
            self._is_open = False
            self._loop.remove_reader(self.read_end)
            os.close(self.read_end)


class Head:
    """Keeps an output from its start, and wants no more once that is longer than `most` bytes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.content = bytearray()

    @property
    def is_too_long(self) -> bool:
        return len(self.content) > self._most

    def take(self, piece: bytes) -> bool:
        self.content += piece
        return not self.is_too_long


class Tail:
    """Keeps the last `most` bytes of an output."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.content = bytearray()

    @property
    def text(self) -> str:
        return plain_output(self.content.decode(errors="replace"))

    def take(self, piece: bytes) -> bool:
        self.content += piece
        del self.content[: -self._most]
        return True
