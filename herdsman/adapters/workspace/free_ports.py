"""Finds ports that are free on this machine."""

import errno
import socket
from collections.abc import Mapping
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError

RANGE_SIZE = 10
_FIRST_PORTS = range(20_000, 32_760, RANGE_SIZE)  # Linux's ephemeral ports begin at 32768


def find_free(allotted: Mapping[int, Path]) -> int:
    """Return the first port of a range that is not in use, and not allotted to a folder that still exists."""
    for first in _FIRST_PORTS:
        earlier = allotted.get(first)
        if not (earlier and earlier.exists()) and not any(map(_is_in_use, range(first, first + RANGE_SIZE))):
            return first
    message = f"No {RANGE_SIZE} ports in a row are free from {_FIRST_PORTS.start} to 32759. Remove some worktrees."
    raise HerdsmanError(Code.UNAVAILABLE, message)


def _is_in_use(port: int) -> bool:
    for family, loopback in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        try:
            with socket.socket(family) as probe:
                probe.bind((loopback, port))
        except OSError as error:  # any other error means that the machine lacks this address
            if error.errno == errno.EADDRINUSE:
                return True
    return False
