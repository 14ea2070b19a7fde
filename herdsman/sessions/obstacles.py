"""Why a live session is not getting on, if it is not."""

from dataclasses import dataclass
from enum import Enum, auto

from herdsman import approvals
from herdsman.delivery import mailbox
from herdsman.model.states import Activity, Lifecycle, Status
from herdsman.model.text import beginning
from herdsman.sessions import questions, suspension
from herdsman.store.tables import Quota, Session
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 500


class Awaited(Enum):
    """What it waits for."""

    RESUME = auto()
    PERMISSION = auto()
    QUOTA = auto()
    REPLY = auto()
    PLACE = auto()


@dataclass(frozen=True)
class Obstacle:
    awaited: Awaited
    reason: str

    @property
    def status(self) -> Status:
        return {Awaited.RESUME: Status.PAUSED, Awaited.PLACE: Status.STARTING}.get(self.awaited, Status.BLOCKED)


def obstacle_of(tx: Tx, session: Session) -> Obstacle | None:
    """The first that applies."""
    if session.lifecycle is not Lifecycle.LIVE or session.attached:
        return None
    if suspension.is_suspended(tx, session.project):
        return Obstacle(Awaited.RESUME, suspension.reason(session.project))
    if session.activity in (Activity.THINKING, Activity.TOOL) and (asked := approvals.pending_permissions(tx, session)):
        return Obstacle(Awaited.PERMISSION, f"permission {asked[0].id}: {asked[0].summary}")
    if session.awaited_account:
        return Obstacle(Awaited.QUOTA, tx.get_one(Quota, session.awaited_account).reason)
    if question := questions.question_of(tx, session):
        state = "overlooked question" if questions.is_overlooked(session) else "question"
        return Obstacle(Awaited.REPLY, f"{state}: {beginning(question.text, _QUOTED_LENGTH)}")
    if session.awaited_slot:
        return Obstacle(Awaited.PLACE, session.awaited_slot)
    return Obstacle(Awaited.PLACE, "waits for a place among `hub.processes`") if session.queued_since else None


def awaited_by(tx: Tx, session: Session) -> Awaited | None:
    return obstacle.awaited if (obstacle := obstacle_of(tx, session)) else None


def is_due(tx: Tx, session: Session) -> bool:
    """Whether a process could get on with something: its work, or the opening of its conversation."""
    startable = session.lifecycle is Lifecycle.LIVE and awaited_by(tx, session) not in (Awaited.RESUME, Awaited.QUOTA)
    return startable and (not session.conversation or mailbox.has_work(tx, session))
