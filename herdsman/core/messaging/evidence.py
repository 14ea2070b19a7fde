"""Evidence: copies of files and outputs that never change, and that only their author and their receivers may read."""

from sqlalchemy import bindparam, select

from herdsman.core.messaging.mailbox import IS_ADDRESSED, addresses_of
from herdsman.model.states import MessageState
from herdsman.store.tables import Enclosure, Evidence, Message, Session
from herdsman.store.transaction import Tx

# How the names of logs begin. Retention finds them by that.
CHECK_LOG, CI_LOG = "check of ", "CI log of "

_LET_THROUGH = IS_ADDRESSED & Message.state.not_in([MessageState.HELD, MessageState.REFUSED])
_RECEIVED = select(Enclosure).join(Message).where(Enclosure.evidence_id == Evidence.id, _LET_THROUGH)
_HELD = select(Evidence.id).where((Evidence.author_id == bindparam("receiver")) | _RECEIVED.exists())


def keep(tx: Tx, name: str, content: bytes, author: Session | None) -> str:
    """Store a copy, and return its ref."""
    return tx.insert(Evidence(name=name, content=content, author_id=author.id if author else None)).id


def ref_to_text(tx: Tx, message: Message) -> str:
    """The ref with which a message's receiver can read all of its text. It is made when it is first needed."""
    if "ref" not in message.attributes:
        ref = keep(tx, f"{message.kind} {message.id}", message.text.encode(), None)
        tx.add(Enclosure(evidence_id=ref, message_id=message.id))
        message.attributes = message.attributes | {"ref": ref}
    return message.attributes["ref"]


def files_of(tx: Tx, message: Message) -> dict[str, bytes]:
    """The files that were sent with a message, by name."""
    files = (tx.get_one(Evidence, ref) for ref in message.attributes.get("evidence", "").split())
    return {file.name: file.content for file in files}


def holds(tx: Tx, session: Session, ref: str) -> bool:
    """Whether a session may read this evidence."""
    return tx.scalar(_HELD.where(Evidence.id == ref), addresses_of(session)) is not None


def held_refs(tx: Tx, session: Session) -> list[str]:
    """The refs that a session may read, newest first."""
    return list(tx.scalars(_HELD.order_by(Evidence.id.desc()), addresses_of(session)))
