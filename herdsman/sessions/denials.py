"""The person's reason for a no reaches the session that can act on it."""

from herdsman.delivery import mailbox
from herdsman.model.messages import Delivery, Kind
from herdsman.model.states import Lifecycle
from herdsman.store.tables import Approval, Session
from herdsman.store.transaction import Tx


def pass_on_reason(tx: Tx, approval: Approval, to: Session | None, what: str, *, wakes: bool = True) -> bool:
    """Return whether it is sent. `what` becomes the person's words, so it must hold none of an agent's."""
    if not approval.reason or not to or to.lifecycle is Lifecycle.ENDED:
        return False
    text, delivery = f"I said no to {what}: {approval.reason}", Delivery.NOW if wakes else Delivery.QUIET
    mailbox.send(tx, to, Kind.OPERATOR, text, gives_work=wakes, delivery=delivery)
    return True
