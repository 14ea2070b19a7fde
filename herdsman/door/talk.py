"""Sends a `message` or a `note`, which its receiver's settings may refuse, or hold for the person."""

from herdsman.delivery import mailbox
from herdsman.door.call import Call, Copies
from herdsman.model.messages import Delivery, Kind
from herdsman.model.returns import Sent
from herdsman.model.states import Lifecycle
from herdsman.sessions import holds, reception
from herdsman.settings.schema import Settings
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_WHILE_HELD = "The person decides, and a `message-status` will tell you. Do not send it again."


def talk(
    tx: Tx,
    call: Call,
    to: mailbox.Mailbox,
    text: str,
    files: Copies,
    *,
    kind: Kind = Kind.MESSAGE,
    delivery: Delivery = Delivery.NOW,
    gives_work: bool = False,
    notify: bool = False,
) -> Sent:
    """If it raises, it has changed nothing."""
    sender, reader = call.still_here(tx), mailbox.reader_of(tx, to)
    settings = call.settings_of(to.project if isinstance(to, Session) else to)
    hold = _reason_to_hold(sender, reader, delivery, settings) if reader else None
    wakes_reader = reader and not hold and delivery is not Delivery.QUIET and mailbox.is_asleep(tx, reader)
    if not wakes_reader:  # or nothing would have it read its backlog
        reception.check_room(tx, to, settings)

    refs = call.keep_files(tx, files)
    message = mailbox.send(
        tx, to, kind, text, sender=sender, gives_work=gives_work, delivery=delivery, evidence=refs, held=bool(hold)
    )
    message.notifies = notify
    if reader:
        reception.invite_answer(sender, reader)
    if hold:
        holds.ask_person(tx, message, sender, hold)
    else:
        holds.let_in(tx, message)

    sent: Sent = {"id": message.id, "status": message.state}
    hint = f"{hold} {_WHILE_HELD}" if hold else _reason_it_waits(reader, delivery)
    return {**sent, "hint": hint} if hint else sent


def _reason_to_hold(sender: Session, reader: Session, delivery: Delivery, settings: Settings) -> str | None:
    if reception.needs_consent(sender, reader, settings):
        return f"{reader.name} holds what peers send it."
    if delivery is not Delivery.QUIET and reception.is_chain_too_long(sender, reader, settings):
        cause = f"Messages have started {sender.chain} turns in a row, with no commit and no word from the person"
        return f"{cause}, and `limits.wake_chain` is {settings.limits.wake_chain}."
    return None


def _reason_it_waits(reader: Session | None, delivery: Delivery) -> str | None:
    if not reader:
        return "The project has no Manager now, so this waits for the next."
    if reader.attached:
        until = "asks for its messages" if delivery is Delivery.IDLE else "calls a tool"
        return f"{reader.name} is attached: the person runs it, so the hub cannot wake it. This waits until it {until}."
    if reader.lifecycle is Lifecycle.PAUSED:
        return f"{reader.name} is paused. This waits until it is resumed."
    return None
