"""Carries a TCP connection over a channel, so that a harness on a machine finds the hub on its own loopback."""

from contextlib import suppress

import anyio
from anyio.abc import SocketStream

from herdsman.adapters.cluster.channels import Channel, MachineAwayError, Multiplexer
from herdsman.adapters.concurrency import cancelled_when

LOOPBACK = "127.0.0.1"
_BROKEN = (anyio.BrokenResourceError, anyio.ClosedResourceError, MachineAwayError)


async def enter(wire: Multiplexer, connection: SocketStream) -> None:
    """On the machine."""
    with suppress(MachineAwayError):
        async with connection, wire.open() as channel:
            await _join(connection, channel)


async def leave(port: int, channel: Channel) -> None:
    """On the hub."""
    with suppress(OSError):
        async with await anyio.connect_tcp(LOOPBACK, port) as connection:
            await _join(connection, channel)


async def _join(connection: SocketStream, channel: Channel) -> None:
    """Until either side is done. So a call whose caller has gone is cancelled, as it is with no tunnel."""

    async def send_on() -> None:
        with suppress(*_BROKEN):
            async for chunk in connection:
                await channel.send(chunk)

    async with cancelled_when(send_on):
        with suppress(*_BROKEN):
            async for chunk in channel:
                await connection.send(chunk)
