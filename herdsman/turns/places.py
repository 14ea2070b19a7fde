"""The cap on harness processes: who gets the next place, and who is parked to free one."""

from collections.abc import Sequence

import psutil
from sqlalchemy import select

from herdsman.delivery import mailbox
from herdsman.model.clock import now
from herdsman.model.limits import MIB
from herdsman.model.states import Activity
from herdsman.services import Services
from herdsman.sessions.lookup import unended_sessions
from herdsman.sessions.obstacles import Awaited, awaited_by
from herdsman.sessions.ownership import agents_of, owners_above
from herdsman.sessions.parking import park_some, rests
from herdsman.sessions.rest import come_to_rest
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_BYTES_A_PROCESS = 512 * MIB
_LOWEST_DEFAULT = 16


def cap_of(services: Services) -> int:
    chosen = services.settings_in_force(None).hub.processes
    return chosen or max(_LOWEST_DEFAULT, psutil.virtual_memory().total // _BYTES_A_PROCESS)


def claim(tx: Tx, session: Session, cap: int, *, overdue: bool) -> bool:
    """Whether it may be launched now. If not, it is in line, and what could be parked for it has been."""
    holders = tx.scalars(select(Session).where(Session.launched, Session.machine.is_(None))).all()
    staying = [holder for holder in holders if holder.token_hash]  # the others' processes are being ended
    ahead = _ahead_of(tx, session)
    if len(holders) + ahead < cap or (overdue and _clears_a_jam(tx, holders, session, first=not ahead)):
        leave_line(tx, session)
        return True
    if not session.queued_since:
        session.queued_since, session.activity = now(), Activity.STARTING
        tx.record("session.queued", session, name=session.name, processes=cap)
    if (lacking := len(staying) + ahead + 1 - cap) > 0:
        park_some(tx, staying, lacking, overdue=overdue)
    return False


def stand_down(tx: Tx, session: Session) -> None:
    """It needs no process."""
    leave_line(tx, session)
    session.awaited_slot = None
    if session.activity is Activity.STARTING:  # it was resumed, and may have nothing left to do
        come_to_rest(tx, session)


def leave_line(tx: Tx, session: Session) -> None:
    if session.queued_since:
        session.queued_since = None
        tx.wake(Topic.PLACES, EVERYONE)


def _ahead_of(tx: Tx, session: Session) -> int:
    """The deepest Agent goes first, as all above it wait for it. Then the one that has waited longest."""

    def rank(each: Session) -> tuple[int, float, str]:
        return -len(owners_above(tx, each)), each.queued_since or float("inf"), each.id

    own = rank(session)
    return sum(rank(each) < own for each in unended_sessions(tx, Session.queued_since.is_not(None)))


def _clears_a_jam(tx: Tx, holders: Sequence[Session], session: Session, *, first: bool) -> bool:
    """Where no holder will come to rest by itself, one passes the cap that can do something about it."""
    if not all(_is_stuck(tx, holder) for holder in holders):
        return False
    is_waited_for = first and session.is_agent and any(agents_of(tx, holder) for holder in holders)
    superiors = (each for holder in holders for each in _superiors_of(tx, holder))
    return is_waited_for or session in superiors


def _is_stuck(tx: Tx, holder: Session) -> bool:
    """An owner may wait for its Agents within its turn, by a script."""
    waits = holder.silent_since or agents_of(tx, holder) or awaited_by(tx, holder) is Awaited.PERMISSION
    return bool(waits) and not rests(tx, holder)


def _superiors_of(tx: Tx, holder: Session) -> list[Session | None]:
    return [*owners_above(tx, holder), mailbox.manager_of(tx, holder.project) if holder.project else None]
