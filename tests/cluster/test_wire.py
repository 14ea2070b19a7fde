import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdsman.adapters.cluster.channels import MachineAwayError, Multiplexer
from herdsman.adapters.concurrency import background
from herdsman.adapters.git.command import GitError


async def echo(channel):
    async for item in channel:
        await channel.send(item)


async def carry(source, sink, fates):
    """A call may be lost on its way out or back, and any earlier one may arrive again."""
    arrived, earlier = 0, []
    while True:
        earlier.append(batch := await source.outgoing(arrived))
        match fates.pop() if fates else "whole":
            case "whole":
                arrived = sink.take(batch)
            case "unanswered":
                sink.take(batch)
            case "late":
                sink.take(earlier[len(fates) % len(earlier)])
        await anyio.lowlevel.checkpoint()


@settings(deadline=None)
@given(*[st.lists(st.sampled_from(["whole", "lost", "unanswered", "late"]))] * 2)
def test_each_item_arrives_once_and_in_order_whatever_becomes_of_the_calls(out, back):
    async def converse(hub, name):
        async with hub.open() as channel:
            for number in range(5):
                await channel.send((name, number))
                await anyio.lowlevel.checkpoint()
            assert [await channel.receive() for _ in range(5)] == [(name, number) for number in range(5)]

    async def main():
        async with background() as tasks:
            hub, machine = Multiplexer(echo, tasks, is_hub=True), Multiplexer(echo, tasks, is_hub=False)
            tasks.start_soon(carry, hub, machine, out)
            tasks.start_soon(carry, machine, hub, back)
            async with anyio.create_task_group() as talks:
                for end, name in ((hub, "a"), (hub, "b"), (machine, "c")):
                    talks.start_soon(converse, end, name)

    anyio.run(main)


@pytest.mark.anyio
async def test_an_error_keeps_its_class_and_a_cut_ends_every_wait():
    async with background() as tasks:
        hub, machine = (
            Multiplexer(echo, tasks, is_hub=True),
            Multiplexer(lambda channel: channel.send(GitError("No.")), tasks, is_hub=False),
        )
        tasks.start_soon(carry, hub, machine, [])
        tasks.start_soon(carry, machine, hub, [])
        async with hub.open() as channel:
            with pytest.raises(GitError, match=r"No\."):
                await channel.receive()
        async with hub.open() as channel:
            hub.cut("It is gone.")
            with pytest.raises(MachineAwayError, match="It is gone"):
                await channel.receive()
