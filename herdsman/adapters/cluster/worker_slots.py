"""A machine's side of its slots. Dask counts them: each is held by a task that needs one of the `slots` resource."""

import anyio

from herdsman.adapters.cluster.channels import Channel
from herdsman.adapters.cluster.worker_context import WorkerContext

RESOURCE = "slots"
_LOOK_AGAIN_SECONDS = 0.5  # Dask tells nobody when a task of another's ends

_expected: dict[str, tuple[anyio.Event, anyio.Event]] = {}


async def expect(ticket: str, guest: WorkerContext, channel: Channel) -> None:
    """Say when its task may be submitted, and when that has begun. The task lasts until the channel is closed."""
    begun, over = _expected[ticket] = anyio.Event(), anyio.Event()
    try:
        await channel.send(None)
        await begun.wait()
        guest.tickets.add(ticket)
        await channel.send(None)
        await anyio.sleep_forever()
    finally:
        _expected.pop(ticket, None)
        guest.tickets.discard(ticket)
        over.set()


async def occupy(ticket: str) -> None:
    """The task. A ticket serves once, so if Dask runs it again or too late, it ends at once."""
    if events := _expected.pop(ticket, None):
        begun, over = events
        begun.set()
        await over.wait()


async def report_capacity(guest: WorkerContext, channel: Channel) -> None:
    """How many slots this hub could hold, whenever that changes. Dask runs no more tasks than a worker has threads."""
    state, told = guest.worker.state, None
    while True:
        free = min(int(state.available_resources.get(RESOURCE, 0)), state.nthreads - len(state.executing))
        if (capacity := len(guest.tickets) + free) != told:
            await channel.send(told := capacity)
        await anyio.sleep(_LOOK_AGAIN_SECONDS)
