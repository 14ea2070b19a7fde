"""Whether a mailbox takes what a session wants to send it. `settings` are those of the receiver's project."""

from herdsman.delivery import mailbox
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Inbound
from herdsman.model.roles import are_peers
from herdsman.settings.schema import Settings
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_FINAL = "That is final: do not send it again, or by way of another session. If it matters, say so in your report."


def check_room(tx: Tx, to: mailbox.Mailbox, settings: Settings) -> None:
    if mailbox.backlog(tx, to) >= (most := settings.limits.inbox):
        cause = f"{mailbox.name_of(to)} has as many unread messages as `limits.inbox` allows, which is {most}"
        raise HerdsmanError(Code.LIMIT, f"{cause}. Send no more until it has read them.")


def inbound_for(sender: Session, receiver: Session, settings: Settings) -> Inbound:
    if not (peer := _peer_in_charge(sender, receiver)):
        return Inbound.DELIVER
    if sender.id in peer.refuses:
        return Inbound.REFUSE
    return peer.inbound or Inbound(settings.roles.of(peer.role).inbound)


def needs_consent(sender: Session, receiver: Session, settings: Settings) -> bool:
    """Whether the receiver's person must see it first. Raise where the receiver takes nothing from this sender."""
    if (inbound := inbound_for(sender, receiver, settings)) is not Inbound.REFUSE:
        return inbound is Inbound.HOLD
    if sender.id in receiver.refuses:
        cause = f"The person refused a message of yours to {receiver.name}, which takes no more until it writes to you"
    else:
        cause = f"{receiver.name} takes nothing from peers"
    raise HerdsmanError(Code.REFUSED, f"{cause}. {_FINAL}")


def is_chain_too_long(sender: Session, receiver: Session, settings: Settings) -> bool:
    """Whether a `message` would start one turn too many. The hub starts none of an attached session's."""
    return not receiver.attached and 0 < settings.limits.wake_chain <= sender.chain


def shut_out(sender: Session, receiver: Session) -> None:
    if peer := _peer_in_charge(sender, receiver):
        peer.refuses = sorted({*peer.refuses, sender.id})


def invite_answer(sender: Session, receiver: Session) -> None:
    """Whoever writes to a session takes its answer."""
    sender.refuses = [each for each in sender.refuses if each != receiver.id]


def _peer_in_charge(sender: Session, receiver: Session) -> Session | None:
    """An Agent takes from its Lead's peers only what that Lead would."""
    in_charge = receiver.lead or receiver
    return in_charge if in_charge is not sender and are_peers(sender.position, in_charge.position) else None
