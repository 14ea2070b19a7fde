"""A machine's side of its slots. Dask counts them: each is held by a task that needs one of the `slots` resource."""

import anyio

from herdsman.adapters.cluster.channels import Channel
from herdsman.adapters.cluster.worker_context import WorkerContext

RESOURCE = "slots"
_POLL_SECONDS = 0.5  # Dask tells nobody when a task of another's ends

_reservations: dict[str, tuple[anyio.Event, anyio.Event]] = {}


async def reserve(reservation: str, context: WorkerContext, channel: Channel) -> None:
    """Say when its task may be submitted, and when that has begun. The task lasts until the channel is closed."""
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
    """The task. A ticket serves once, so if Dask runs it again or too late, it ends at once."""
    if events := _reservations.pop(reservation, None):
        begun, over = events
        begun.set()
        await over.wait()


async def report_capacity(context: WorkerContext, channel: Channel) -> None:
    """How many slots this hub could hold, whenever that changes. Dask runs no more tasks than a worker has threads."""
    state, reported = context.worker.state, None
    while True:
        free = min(int(state.available_resources.get(RESOURCE, 0)), state.nthreads - len(state.executing))
        if (capacity := len(context.held_slots) + free) != reported:
            await channel.send(reported := capacity)
        await anyio.sleep(_POLL_SECONDS)
