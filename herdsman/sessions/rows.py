"""Sessions and their messages, as tools and commands show them."""

from herdsman.model.clock import iso
from herdsman.model.states import status_of
from herdsman.model.text import beginning
from herdsman.store.tables import Message, Session

_EXCERPT_LENGTH = 500


def session_row(session: Session) -> dict[str, object]:
    return {
        "session": session.id,
        "name": session.name,
        "role": session.role,
        "status": status_of(session.lifecycle, session.activity, session.reason),
        "reason": session.reason,
        "tool": session.tool,
        "folder": str(session.folder),
        "project": str(session.project.root) if session.project else None,
        "branch": session.assignment.branch if session.assignment else None,
        "owner": session.owner_id,
        "note": session.note,
        "pid": session.pid,
        "attached": session.attached,
        "context": {"used": session.context_used, "size": session.context_size},
        "usage": {"tokens": session.tokens, "usd": session.usd},
    }


def message_row(message: Message) -> dict[str, object]:
    return {
        "id": message.id,
        "kind": message.kind,
        "state": message.state,
        "from": message.attributes["from"],
        "to": message.receiver_id or "manager",
        "time": iso(message.created),
        "text": beginning(message.text, _EXCERPT_LENGTH),
    }
