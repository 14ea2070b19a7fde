"""Hands messages to their receiver.

One that is handed over stays queued, `in_flight`, until it is known to have arrived. If that never becomes known, it is
handed over again and says so.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import select, update

from herdsman.core.messaging import loop_guard, mailbox
from herdsman.model.messages import Delivery, Envelope
from herdsman.model.states import MessageState
from herdsman.store.signals import Topic
from herdsman.store.tables import Message, Session, Turn
from herdsman.store.transaction import Tx


def deliverable(tx: Tx, session: Session, *, at_rest: bool = False) -> Sequence[Message]:
    """What it may be handed now: nothing in a turn that must end, and nothing until its question is answered."""
    if session.turn_ending or session.question_id:
        return []
    return [message for message in mailbox.waiting(tx, session) if at_rest or message.delivery is not Delivery.IDLE]


def waking(tx: Tx, session: Session, *, at_rest: bool = False) -> Sequence[Message]:
    """All that is deliverable, if any of it calls for the session's attention."""
    messages = deliverable(tx, session, at_rest=at_rest)
    return messages if any(message.wakes for message in messages) else []


def hand_over(messages: Sequence[Message], session: Session, turn: Turn | None) -> list[Envelope]:
    if turn:
        loop_guard.extend(session, turn, messages)
    envelopes = []
    for message in messages:
        again = {"redelivered": "true"} if message.handovers else {}
        attributes = {"id": message.id, "kind": str(message.kind), **message.attributes, "tag": session.tag, **again}
        envelopes.append(Envelope(attributes, message.text))
        message.in_flight = True
        message.handovers += 1
        message.turn_id = turn.id if turn else None
    return envelopes


def carried_by(tx: Tx, session: Session, turn: Turn) -> Sequence[Message]:
    return [each for each in mailbox.undelivered(tx, session) if each.in_flight and each.turn_id == turn.id]


def in_flight(tx: Tx, ids: Iterable[str]) -> Sequence[Message]:
    return tx.scalars(select(Message).where(Message.id.in_(ids), Message.in_flight).order_by(Message.id)).all()


def confirm(tx: Tx, messages: Iterable[Message]) -> None:
    for message in messages:
        mailbox.settle(tx, message, MessageState.DELIVERED)


def take_back(tx: Tx, messages: Iterable[Message], session: Session) -> None:
    for message in messages:
        message.in_flight = False
        tx.wake(Topic.MAIL, session.id)


def take_back_unseen(tx: Tx, messages: Sequence[Message], session: Session) -> None:
    """For a handover that is known to have come to nothing, so that the next is no redelivery."""
    for message in messages:
        message.handovers -= 1
    take_back(tx, messages, session)


def take_back_from_seat(tx: Tx, session: Session) -> None:
    """As a Manager leaves. What was meant for its seat waits for the next holder."""
    take_back(tx, (message for message in mailbox.undelivered(tx, session) if message.seat_id), session)


def take_back_all(tx: Tx) -> None:
    """Nothing that an earlier hub had in flight can still be confirmed. What a turn carried is settled with it."""
    unsettled = (Message.state == MessageState.QUEUED, Message.in_flight, Message.turn_id.is_(None))
    tx.execute(update(Message).where(*unsettled).values(in_flight=False))
