"""Gives a harness the messages that come while its turn is under way."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import anyio
import structlog

from herdsman.adapters.concurrency import background
from herdsman.adapters.harness.conversation import Conversation
from herdsman.adapters.harness.interface import HarnessError
from herdsman.core.messaging import delivery
from herdsman.core.runner.lease import Lease
from herdsman.core.runner.recorder import Recorder
from herdsman.core.sessions import transcript
from herdsman.core.sessions.queries import open_turn
from herdsman.store.signals import Topic
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx

log = structlog.get_logger()


@asynccontextmanager
async def steering(lease: Lease, conversation: Conversation, recorder: Recorder) -> AsyncIterator[None]:
    """Hand the harness new messages for the length of a turn. What it does not take stays queued for the next."""
    settled = anyio.Lock()  # free whenever it is known what became of every message that was handed over

    async def steer() -> None:
        while conversation.steers:
            await lease.until(Topic.MAIL, _steerable)
            await conversation.until_steerable()
            async with settled:
                taken = await _offer(lease, conversation)
            if not taken:
                await recorder.next_sign_of_life()

    async with background() as tasks:
        tasks.start_soon(steer)
        yield
        await settled.acquire()


async def _offer(lease: Lease, conversation: Conversation) -> bool:
    """Steer the waiting messages into the turn, and return whether the harness took them."""
    ids, text = await lease.run(_hand_over)
    if not ids:  # a tool's result took them meanwhile
        return True
    try:
        taken = await conversation.steer(text)
    except HarnessError as error:
        log.warning("steering.failed", reason=error.message)
        await lease.run(lambda tx, session: delivery.take_back(tx, delivery.in_flight(tx, ids), session))
        return False
    await lease.run(_settle, ids, taken=taken)
    return taken


def _steerable(tx: Tx, session: Session) -> Sequence[Message]:
    return delivery.steerable(tx, session, turn) if (turn := open_turn(tx, session)) else []


def _hand_over(tx: Tx, session: Session) -> tuple[list[str], str]:
    messages = _steerable(tx, session)
    envelopes = delivery.hand_over(tx, messages, session, open_turn(tx, session))
    return [message.id for message in messages], "\n\n".join(envelope.in_prompt() for envelope in envelopes)


def _settle(tx: Tx, session: Session, ids: Sequence[str], *, taken: bool) -> None:
    messages: Sequence[Message] = delivery.in_flight(tx, ids)
    if taken:
        transcript.append_heard(tx, session, open_turn(tx, session), messages)
    else:
        delivery.take_back_unseen(tx, messages, session)
