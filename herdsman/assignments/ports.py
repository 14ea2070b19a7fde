"""Gives each worktree ports of its own, so that the servers started in two of them do not collide."""

import errno
import socket
from pathlib import Path

from sqlalchemy import select

from herdsman.model.errors import Code, HerdsmanError
from herdsman.services import Services
from herdsman.store.tables import PortRange
from herdsman.store.transaction import Tx

_SIZE = 10
_FIRST_PORTS = range(20_000, 32_760, _SIZE)  # from 32768 up, Linux hands them out to outgoing connections


async def port_variables(services: Services, folder: Path) -> dict[str, str]:
    """None for a folder of the person's own."""
    if not any(folder.is_relative_to(ours) for ours in (services.home.worktrees, services.home.scratch)):
        return {}
    first = await services.store.run(_allot, folder)
    return {"HERDSMAN_PORT": str(first), "HERDSMAN_PORT_LAST": str(first + _SIZE - 1)}


def _allot(tx: Tx, folder: Path) -> int:
    if own := tx.scalar(select(PortRange).where(PortRange.folder == folder)):
        return own.first
    allotted = {each.first: each for each in tx.scalars(select(PortRange))}
    for first in _FIRST_PORTS:
        earlier = allotted.get(first)
        if not (earlier and earlier.folder.exists()) and not any(map(_is_in_use, range(first, first + _SIZE))):
            return tx.merge(PortRange(first=first, folder=folder)).first
    message = f"No {_SIZE} ports in a row are free from {_FIRST_PORTS.start} to 32759. Remove some worktrees."
    raise HerdsmanError(Code.UNAVAILABLE, message)


def _is_in_use(port: int) -> bool:
    for family, loopback in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        try:
            with socket.socket(family) as probe:
                probe.bind((loopback, port))
        except OSError as error:  # any other means that the machine has no such address
            if error.errno == errno.EADDRINUSE:
                return True
    return False
