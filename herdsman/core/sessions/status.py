"""Why a live session is not getting on, if it is not.

Sessions and their messages, as tools and commands show them.

What `herdsman pause` does to a project, or to everything. No lifecycle changes, so all then goes on as it was.
"""

from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import exists, select

from herdsman.core import approvals
from herdsman.core.messaging import mailbox
from herdsman.core.sessions import questions
from herdsman.model.api.tools import MessageRow, SessionRow, Usage
from herdsman.model.clock import iso
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.states import Activity, Lifecycle, Status
from herdsman.model.text import truncate
from herdsman.store.tables import HubSuspension, Message, Project, Quota, Session
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 500


class BlockedOn(Enum):
    """What it waits for."""

    RESUME = auto()
    PERMISSION = auto()
    QUOTA = auto()
    REPLY = auto()
    PLACE = auto()


@dataclass(frozen=True)
class Blocker:
    awaited: BlockedOn
    reason: str

    @property
    def status(self) -> Status:
        return {BlockedOn.RESUME: Status.PAUSED, BlockedOn.PLACE: Status.STARTING}.get(self.awaited, Status.BLOCKED)


def obstacle_of(tx: Tx, session: Session) -> Blocker | None:
    """The first that applies."""
    if session.lifecycle is not Lifecycle.LIVE or session.attached:
        return None
    if is_suspended(tx, session.project):
        return Blocker(BlockedOn.RESUME, reason(session.project))
    if session.activity in (Activity.THINKING, Activity.TOOL) and (asked := approvals.pending_permissions(tx, session)):
        return Blocker(BlockedOn.PERMISSION, f"permission {asked[0].id}: {asked[0].summary}")
    if session.awaited_account:
        return Blocker(BlockedOn.QUOTA, tx.get_one(Quota, session.awaited_account).reason)
    if question := questions.question_of(tx, session):
        state = "overlooked question" if questions.is_overlooked(session) else "question"
        return Blocker(BlockedOn.REPLY, f"{state}: {truncate(question.text, _QUOTED_LENGTH)}")
    if session.wait_reason:
        return Blocker(BlockedOn.PLACE, session.wait_reason)
    return Blocker(BlockedOn.PLACE, "waits for a place among `hub.processes`") if session.queued_since else None


def awaited_by(tx: Tx, session: Session) -> BlockedOn | None:
    return obstacle.awaited if (obstacle := obstacle_of(tx, session)) else None


def is_due(tx: Tx, session: Session) -> bool:
    """Whether a process could get on with something: its work, or the opening of its conversation."""
    startable = session.lifecycle is Lifecycle.LIVE and awaited_by(tx, session) not in (
        BlockedOn.RESUME,
        BlockedOn.QUOTA,
    )
    return startable and (not session.conversation.id or mailbox.has_work(tx, session))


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
        "context": {"used": session.usage.context_used, "size": session.usage.context_size},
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
        "text": truncate(message.text, _EXCERPT_LENGTH),
    }


def _usage(session: Session) -> Usage:
    usage: Usage = {"tokens": session.usage.tokens, "usd": session.usage.usd}
    return {**usage, "estimated": True} if session.usage.usd_estimated else usage


def is_suspended(tx: Tx, project: Project | None) -> bool:
    return project.suspended if project else bool(tx.scalar(select(exists().select_from(HubSuspension))))


def reason(project: Project | None) -> str:
    return f"The person has paused the work, until `herdsman resume{'' if project else ' --all'}`."


def check_not_suspended(tx: Tx, project: Project | None) -> None:
    if is_suspended(tx, project):
        raise HerdsmanError(Code.CONFLICT, reason(project))


def set_for_the_hub(tx: Tx, *, suspended: bool) -> None:
    if earlier := tx.scalar(select(HubSuspension)):
        tx.delete(earlier)
    if suspended:
        tx.insert(HubSuspension())
