"""Messages that wait for the person's yes. Their senders hear how that ends."""

from sqlalchemy import select

from herdsman import approvals
from herdsman.delivery import mailbox
from herdsman.model.messages import Kind
from herdsman.model.states import ApprovalKind, ApprovalState, MessageState
from herdsman.model.text import beginning
from herdsman.sessions import reception, watches
from herdsman.store.tables import Approval, Enclosure, Evidence, Message, Session
from herdsman.store.transaction import Tx

_SHOWN_LENGTH = 4000
_NOTE_LENGTH = 500  # in a row, which every list repeats


def ask_person(tx: Tx, message: Message, sender: Session, reason: str) -> None:
    lines = [f"{sender.name} wants to send {_receiver_name(tx, message)} this {message.kind}. {reason}"]
    if files := tx.scalars(select(Evidence.name).join(Enclosure).where(Enclosure.message_id == message.id)).all():
        lines.append(f"Files: {', '.join(files)}")
    if len(message.text) > _SHOWN_LENGTH:
        lines.append(f"It has {len(message.text)} characters, and begins:")
    summary = "\n".join([*lines, beginning(message.text, _SHOWN_LENGTH)])
    approvals.ask(tx, ApprovalKind.MESSAGE, sender, summary).message_id = message.id


def on_message_decided(tx: Tx, approval: Approval) -> None:
    message = tx.get_one(Message, approval.message_id)
    receiver = mailbox.reader_of(tx, mailbox.mailbox_of(tx, message))
    if approval.state is ApprovalState.DENIED:
        if receiver:
            reception.shut_out(receiver, approval.session)
        _refuse(tx, message, f"{approvals.denial(approval)} That is final.")
        return
    message.chain = 0  # the person has had their say
    mailbox.release(tx, message)
    _tell_sender(tx, message, MessageState.DELIVERED, "was let through by the person.")
    if receiver:
        take_effect(tx, message, receiver)


def take_effect(tx: Tx, message: Message, receiver: Session) -> None:
    """What a message does as it joins the queue, at once or after a hold."""
    if message.kind is Kind.NOTE:
        receiver.note = beginning(message.text, _NOTE_LENGTH)
        tx.record("session.noted", receiver, name=receiver.name, by=message.attributes["from"], note=receiver.note)
    if message.notifies and not (receiver.attached or mailbox.has_work(tx, receiver)):  # it is quiet, and wakes none
        watches.tell_of_rest(tx, receiver)


def refuse_all(tx: Tx, receiver: Session) -> None:
    """As it ends. What is held for a Manager's seat waits for the next holder."""
    held = select(Message.id).where(Message.receiver_id == receiver.id, Message.state == MessageState.HELD)
    for approval in approvals.pending(tx, Approval.message_id.in_(held)):
        approvals.close(tx, approval, ApprovalState.VOID, reason := f"{receiver.name} has ended.")
        _refuse(tx, tx.get_one(Message, approval.message_id), reason)


def _refuse(tx: Tx, message: Message, reason: str) -> None:
    mailbox.settle(tx, message, MessageState.REFUSED)
    message.notifies = False
    _tell_sender(tx, message, MessageState.REFUSED, f"was not delivered. {reason}")


def _tell_sender(tx: Tx, message: Message, outcome: MessageState, fate: str) -> None:
    if sender := mailbox.return_address(tx, message):
        text = f"Your {message.kind} {message.id} to {_receiver_name(tx, message)} {fate}"
        mailbox.send(tx, sender, Kind.MESSAGE_STATUS, text, attributes={"outcome": outcome, "about": message.id})


def _receiver_name(tx: Tx, message: Message) -> str:
    return mailbox.name_of(mailbox.mailbox_of(tx, message))
