"""Carries a TCP connection over a channel, so that a harness on a machine finds the hub on its own loopback."""

from contextlib import suppress

import anyio
from anyio.abc import SocketStream

from herdsman.adapters.cluster.channels import Channel, MachineAwayError, Multiplexer
from herdsman.adapters.concurrency import cancelled_when

LOOPBACK = "127.0.0.1"
_BROKEN = (anyio.BrokenResourceError, anyio.ClosedResourceError, MachineAwayError)


async def forward_to_hub(mux: Multiplexer, connection: SocketStream) -> None:
    """On the machine: carry an accepted connection over a new channel."""
    with suppress(MachineAwayError):
        async with connection, mux.open() as channel:
            await _pipe(connection, channel)


async def connect_to_hub(port: int, channel: Channel) -> None:
    """On the hub: carry a channel on to the hub's own port."""
    with suppress(OSError):
        async with await anyio.connect_tcp(LOOPBACK, port) as connection:
            await _pipe(connection, channel)


async def _pipe(connection: SocketStream, channel: Channel) -> None:
    """Copy both ways until either side closes, so a call whose caller has gone is cancelled as with no tunnel."""

    async def forward() -> None:
        with suppress(*_BROKEN):
            async for chunk in connection:
                await channel.send(chunk)

    async with cancelled_when(forward):
        with suppress(*_BROKEN):
            async for chunk in channel:
                await connection.send(chunk)
