"""A request to compact a conversation. It waits in the mailbox, so it wakes the session and survives a crash."""

from herdsman.delivery import mailbox
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.states import Lifecycle, MessageState
from herdsman.services import Services
from herdsman.sessions.lookup import open_turn
from herdsman.sessions.rest import come_to_rest
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx


def request(tx: Tx, session: Session, instructions: str) -> Message:
    """Only of a session that has nothing else to do."""
    if session.attached:
        raise HerdsmanError(Code.UNSUPPORTED, f"{session.name} is attached. Compact it in its own program.")
    if session.lifecycle is not Lifecycle.LIVE:
        raise HerdsmanError(Code.OFFLINE, f"{session.name} is {session.lifecycle}, so it cannot be compacted.")
    if session.question_id or open_turn(tx, session) or mailbox.has_work(tx, session):
        raise HerdsmanError(Code.BUSY, f"{session.name} is at work. Try again when it is idle.")
    return mailbox.send(tx, session, Kind.COMPACTION, instructions)


def settle(tx: Tx, session: Session, request_id: str, failure: HerdsmanError | None) -> None:
    message = tx.get_one(Message, request_id)
    mailbox.settle(tx, message, MessageState.DROPPED if failure else MessageState.DELIVERED)
    message.attributes = message.attributes | (failure.as_json() if failure else {})
    tx.record("session.compacted", session, name=session.name, error=failure and failure.message)
    come_to_rest(tx, session)


async def wait_for(services: Services, request: Message) -> None:
    """Raise unless it was done."""

    def is_done(tx: Tx) -> bool:
        message, session = tx.get_one(Message, request.id), tx.get_one(Session, request.receiver_id)
        if code := message.attributes.get("code"):
            raise HerdsmanError(Code(code), message.attributes["message"])
        if message.state is MessageState.DROPPED:
            reason = session.pause_reason or "It was stopped."
            raise HerdsmanError(Code.OFFLINE, f"{session.name} was not compacted. {reason}")
        return message.state is MessageState.DELIVERED

    await services.wait(Topic.FEED, EVERYONE, is_done)
