"""Waits for messages, and reads the evidence that comes with them."""

import anyio
from pydantic import Field

from herdsman.delivery import evidence, handover
from herdsman.door.arguments import Word
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.limits import TEXT_BYTES, WAIT_SECONDS
from herdsman.model.messages import Envelope
from herdsman.model.returns import EvidencePage, Received
from herdsman.model.shapes import Shape
from herdsman.policy.requests import Reading
from herdsman.sessions import watches
from herdsman.store.signals import Topic
from herdsman.store.tables import Evidence
from herdsman.store.transaction import Tx


class WaitForMessages(Shape):
    timeout: float = Field(WAIT_SECONDS, ge=0, description="Seconds")
    waking_only: bool = Field(False, description="Do not return for `quiet` messages alone")


class ReadEvidence(Shape):
    ref: Word
    offset: int = Field(0, ge=0)
    limit: int = Field(20_000, ge=1, description="Characters")


@tool(read_only=True)
async def wait_for_messages(call: Call, arguments: WaitForMessages) -> Received:
    """Wait until a message comes, and return it in `inbox`. That is empty if the time ran out."""

    def collect(tx: Tx) -> list[Envelope]:
        caller = call.authorize(tx)
        messages = handover.deliverable(tx, caller, at_rest=True)
        if not any(message.wakes for message in messages):
            watches.tell_of_rest(tx, caller)  # this is all that the hub sees of an attached session's rest
            if arguments.waking_only:
                return []
        call.inbox.add(messages, caller)
        return call.inbox.envelopes

    if not await call.transact(collect):
        with anyio.move_on_after(arguments.timeout):
            await call.services.wait(Topic.MAIL, call.caller.id, collect)
    return {"inbox": []}  # the door fills it, as it does for every tool


@tool(read_only=True)
async def read_evidence(call: Call, arguments: ReadEvidence) -> EvidencePage:
    """Read a file, a whole result or a check's output that was sent to you. `next_offset` leads to the next page. You
    can pass a ref on in `files`, but the person cannot read one."""

    def read(tx: Tx) -> Evidence:
        if not (found := tx.get(Evidence, arguments.ref)):
            known = listing(evidence.held_refs(tx, call.caller))
            raise HerdsmanError(Code.NOT_FOUND, f"There is no evidence `{arguments.ref}`. You hold: {known}.")
        call.authorize(tx, context=Reading(holds=evidence.holds(tx, call.caller, found.id)))
        return found

    found = await call.transact(read)
    text, end = found.content.decode(errors="replace"), arguments.offset + min(arguments.limit, TEXT_BYTES)
    return {"name": found.name, "text": text[arguments.offset : end], "next_offset": end if end < len(text) else None}
