"""Admits, pauses, resumes and ends sessions. These store the intent; the session's worker sees to its processes."""

import secrets

from herdsman import approvals
from herdsman.delivery import mailbox
from herdsman.model.clock import now
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.names import first_free
from herdsman.model.roles import Role
from herdsman.model.states import Activity, ApprovalState, AssignmentState, Lifecycle, TurnOutcome
from herdsman.sessions.lookup import live_sessions, open_turn
from herdsman.store.signals import Topic
from herdsman.store.store import Store
from herdsman.store.tables import Session, Turn
from herdsman.store.transaction import Tx


def admit(tx: Tx, session: Session) -> Session:
    """Store a new session, under the first name like its own that is free."""
    _check_seat(tx, session)
    session.name = first_free(session.name, lambda name: bool(live_sessions(tx, Session.name == name)))
    session.tag = secrets.token_hex(4)
    session.activity = Activity.IDLE if session.attached else Activity.STARTING
    tx.insert(session)
    tx.record("session.appeared", session, name=session.name, role=session.role)
    tx.wake(Topic.SESSION, session.id)
    return session


def pause(tx: Tx, session: Session, reason: str | None = None) -> None:
    """Stop its work, and keep its conversation and its messages."""
    if session.lifecycle is not Lifecycle.LIVE:
        return
    close_turn(tx, session, TurnOutcome.CUT)
    mailbox.drop_all(tx, session, Kind.COMPACTION)
    _stop(tx, session, Lifecycle.PAUSED)
    session.pause_reason = reason
    if session.assignment:
        session.assignment.state = AssignmentState.PAUSED
    tx.record("session.paused", session, name=session.name, reason=reason)


def resume(tx: Tx, session: Session) -> None:
    if session.lifecycle is not Lifecycle.PAUSED:
        return
    session.lifecycle, session.activity = Lifecycle.LIVE, Activity.STARTING
    session.pause_reason, session.failures = None, 0
    if session.assignment:
        session.assignment.state = AssignmentState.ACTIVE
    tx.record("session.resumed", session, name=session.name)
    tx.wake(Topic.SESSION, session.id)


def end(tx: Tx, session: Session) -> None:
    if session.lifecycle is Lifecycle.ENDED:
        return
    close_turn(tx, session, TurnOutcome.LOST)
    mailbox.close(tx, session)
    _stop(tx, session, Lifecycle.ENDED)
    if session.attached:
        session.pid = session.pid_started = None
    tx.record("session.vanished", session, name=session.name, role=session.role)


def end_departed(tx: Tx) -> None:
    """End the attached sessions whose agent has exited without a word."""
    for session in live_sessions(tx, Session.attached.is_(True), Session.pid.is_not(None)):
        if session.process and not session.process.find():
            end(tx, session)


def close_turn(tx: Tx, session: Session, outcome: TurnOutcome, text: str | None = None) -> Turn | None:
    """End its open turn, if it has one, and settle the messages and questions of that turn."""
    session.tool = session.silent_since = None
    for approval in approvals.pending_permissions(tx, session):
        approvals.close(tx, approval, ApprovalState.VOID, "The turn that asked is over.")
    if not (turn := open_turn(tx, session)):
        return None
    carried = mailbox.carried_by(tx, session, turn)
    if outcome in (TurnOutcome.ANSWERED, TurnOutcome.CUT):
        mailbox.confirm(tx, carried)
    else:
        mailbox.take_back(tx, carried, session)
    turn.outcome, turn.text, turn.ended = outcome, text, now()
    session.activity = Activity.IDLE
    tx.record("turn.ended", session, turn=turn.id, outcome=outcome)
    free_slot(tx, session)
    return turn


async def wait_until_stopped(store: Store, session: Session) -> None:
    """Return once the processes are gone that a session had when it was paused or ended."""

    def stopped(tx: Tx) -> bool:
        current = tx.get_one(Session, session.id)
        return not current.launched or current.generation > session.generation

    await store.until(Topic.SESSION, session.id, stopped)


def _stop(tx: Tx, session: Session, lifecycle: Lifecycle) -> None:
    session.lifecycle, session.token_hash = lifecycle, None
    session.rate_limit = session.not_before = None
    session.generation += 1
    tx.wake(Topic.SESSION, session.id)
    tx.wake(Topic.MAIL, session.id)
    free_slot(tx, session)


def free_slot(tx: Tx, session: Session) -> None:
    if session.assignment:
        tx.wake(Topic.SLOTS, session.assignment.project_id)


def _check_seat(tx: Tx, session: Session) -> None:
    """An index holds this too. Looking first lets the error name the holder."""
    holder, place = None, "This hub"
    if session.role is Role.CHIEF:
        holder = next(iter(live_sessions(tx, Session.role == Role.CHIEF)), None)
    elif session.role is Role.MANAGER and session.project:
        holder, place = mailbox.manager_of(tx, session.project), str(session.project.root)
    if holder:
        raise HerdsmanError(
            Code.CONFLICT,
            f"{place} already has a {session.role.title()}: {holder.name} ({holder.id}). "
            f"Talk to it with `herdsman say {holder.id} TEXT`, or end it with `herdsman stop {holder.id}`.",
        )
