"""Sessions and their messages, as tools and commands show them."""

from herdsman.model.clock import iso
from herdsman.model.returns import MessageRow, SessionRow, Usage
from herdsman.model.states import Lifecycle, Status
from herdsman.model.text import beginning
from herdsman.sessions.obstacles import obstacle_of
from herdsman.store.tables import Message, Session
from herdsman.store.transaction import Tx

_EXCERPT_LENGTH = 500


def session_row(tx: Tx, session: Session) -> SessionRow:
    obstacle = obstacle_of(tx, session)
    status = Status(session.activity if session.lifecycle is Lifecycle.LIVE else session.lifecycle)
    silence = f"silent since {iso(session.silent_since)}" if session.silent_since else None
    return {
        "session": session.id,
        "name": session.name,
        "role": session.role,
        "status": obstacle.status if obstacle else status,
        "reason": obstacle.reason if obstacle else session.pause_reason or silence,
        "tool": session.tool,
        "folder": str(session.folder),
        "machine": session.machine,
        "project": str(session.project.root) if session.project else None,
        "branch": session.branch,
        "owner": session.owner_id,
        "agent": session.label,
        "definition": session.definition.name if session.definition else None,
        "note": session.note,
        "pid": session.pid,
        "attached": session.attached,
        "context": {"used": session.context_used, "size": session.context_size},
        "usage": _usage(session),
    }


def message_row(message: Message) -> MessageRow:
    return {
        "id": message.id,
        "kind": message.kind,
        "state": message.state,
        "from": message.attributes["from"],
        "to": message.receiver_id or "manager",
        "time": iso(message.created),
        "text": beginning(message.text, _EXCERPT_LENGTH),
    }


def _usage(session: Session) -> Usage:
    usage: Usage = {"tokens": session.tokens, "usd": session.usd}
    return {**usage, "estimated": True} if session.usd_estimated else usage
