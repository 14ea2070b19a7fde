"""Waits for the answer to a prompt or a request to compact, for a limited time."""

import math
from typing import NamedTuple

import anyio

from herdsman.concurrency import background
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.states import MessageState
from herdsman.services import Services
from herdsman.store.signals import Topic
from herdsman.store.tables import Message
from herdsman.store.transaction import Tx


class _Patience(NamedTuple):
    minutes: int
    seconds_of_silence: float


_PATIENCE = {Kind.PROMPT: _Patience(30, 90), Kind.COMPACTION: _Patience(3, math.inf)}


async def wait_until_over(services: Services, request: Message) -> Message:
    """The request as it then is. A timeout ends only the wait."""
    patience, receiver = _PATIENCE[request.kind], request.receiver_id
    assert receiver

    def over(tx: Tx) -> Message | None:
        current = tx.get_one(Message, request.id)
        return None if current.state is MessageState.QUEUED else current

    async def listen_for_life() -> None:
        while True:
            await services.store.signals.next(Topic.LIFE, receiver)
            silence.deadline = anyio.current_time() + patience.seconds_of_silence

    with (
        anyio.move_on_after(patience.minutes * 60) as whole,
        anyio.move_on_after(patience.seconds_of_silence) as silence,
    ):
        async with background() as tasks:
            tasks.start_soon(listen_for_life)
            return await services.wait(Topic.REQUEST, request.id, over)
    if whole.cancelled_caught:
        cause = f"has not finished in {patience.minutes} minutes"
    else:
        cause = f"has shown no activity for {patience.seconds_of_silence:g} s"
    later = (
        f"How {request.id} ends comes as a `reply`: do not ask again."
        if request.sender_id
        else "See `herdsman status`."
    )
    raise HerdsmanError(Code.TIMEOUT, f"The session {receiver} {cause}. {later}")
