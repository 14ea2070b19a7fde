"""Messages that the hub sends for others: to sessions that asked for `notify_when_idle`, and the person's reasons."""

from sqlalchemy import bindparam, select

from herdsman.core.messaging import mailbox
from herdsman.model.messages import Delivery, Kind, StatusOutcome
from herdsman.model.states import Lifecycle, MessageState
from herdsman.store.tables import Approval, Message, Session
from herdsman.store.transaction import Tx

_IS_DUE = (Message.receiver_id == bindparam("session"), Message.notifies, Message.state != MessageState.HELD)
_WATCHES = select(Message).where(*_IS_DUE).order_by(Message.id)


def notify_idle_watchers(tx: Tx, session: Session) -> None:
    """Tell each session that asked for it that this one is idle, once, however often it asked."""
    if session.lifecycle is Lifecycle.LIVE:
        _tell(tx, session, StatusOutcome.IDLE, f"{session.name} is idle now.")


def tell_of_stop(tx: Tx, session: Session, lifecycle: Lifecycle) -> None:
    """Tell the sessions that wait for this one to be idle that it was paused or has ended."""
    fate = "has ended" if lifecycle is Lifecycle.ENDED else "was stopped, and does nothing until it is resumed"
    _tell(tx, session, StatusOutcome.ENDED, f"{session.name} {fate}. It may not have read your message.")


def _tell(tx: Tx, session: Session, outcome: StatusOutcome, text: str) -> None:
    watchers = []
    for message in tx.scalars(_WATCHES, {"session": session.id}).all():
        message.notifies = False
        watchers.append(mailbox.return_address(tx, message))
    for watcher in filter(None, dict.fromkeys(watchers)):
        mailbox.send(tx, watcher, Kind.SESSION_STATUS, text, sender=session, attributes={"outcome": outcome})


def pass_on_reason(tx: Tx, approval: Approval, to: Session | None, what: str, *, wakes: bool = True) -> bool:
    """Send the person's reason for a denial to the session that can act on it. Return whether it was sent.

    `what` becomes part of the person's words, so it must hold none of an agent's.
    """
    if not approval.reason or not to or to.lifecycle is Lifecycle.ENDED:
        return False
    text, delivery = f"I said no to {what}: {approval.reason}", Delivery.NOW if wakes else Delivery.QUIET
    mailbox.send(tx, to, Kind.OPERATOR, text, gives_work=wakes, delivery=delivery, goal_id=approval.goal_id)
    return True
