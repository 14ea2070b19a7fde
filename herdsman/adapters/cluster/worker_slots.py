"""A machine's side of its slots. Dask counts them: each is held by a task that needs one of the `slots` resource."""

import anyio

from herdsman.adapters.cluster.channels import Channel
from herdsman.adapters.cluster.worker_context import WorkerContext

RESOURCE = "slots"
_POLL_SECONDS = 0.5  # Dask gives no notice when another client's task ends

_reservations: dict[str, tuple[anyio.Event, anyio.Event]] = {}


async def reserve(reservation: str, context: WorkerContext, channel: Channel) -> None:
    """Hold a slot until the channel is closed.

    Send one item when the hub may submit the `hold` task, and another when Dask has started that.
    """
    begun, over = _reservations[reservation] = anyio.Event(), anyio.Event()
    try:
        await channel.send(None)
        await begun.wait()
        context.held_slots.add(reservation)
        await channel.send(None)
        await anyio.sleep_forever()
    finally:
        _reservations.pop(reservation, None)
        context.held_slots.discard(reservation)
        over.set()


async def hold(reservation: str) -> None:
    """Occupy a slot, as a Dask task. A reservation serves once, so a repeated or late task ends at once."""
    if events := _reservations.pop(reservation, None):
        begun, over = events
        begun.set()
        await over.wait()


async def report_capacity(context: WorkerContext, channel: Channel) -> None:
    """Send how many slots this hub could hold, whenever that changes. Dask runs one task a thread at most."""
    state, reported = context.worker.state, None
    while True:
        free = min(int(state.available_resources.get(RESOURCE, 0)), state.nthreads - len(state.executing))
        if (capacity := len(context.held_slots) + free) != reported:
            await channel.send(reported := capacity)
        await anyio.sleep(_POLL_SECONDS)
