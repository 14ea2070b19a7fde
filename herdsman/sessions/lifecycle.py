"""Admits, pauses, resumes and ends sessions. These store the intent; the session's worker sees to its processes."""

import secrets

from sqlalchemy import select

from herdsman.delivery import handover, mailbox
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import StatusOutcome
from herdsman.model.names import first_free
from herdsman.model.roles import Role
from herdsman.model.states import Activity, AssignmentState, Lifecycle, PauseCause, TurnOutcome
from herdsman.sessions import holds, questions, requests, watches
from herdsman.sessions.loans import check_not_in_terminal
from herdsman.sessions.lookup import unended_sessions
from herdsman.sessions.ownership import agents_of, is_below
from herdsman.sessions.rest import close_turn, offer_room
from herdsman.sessions.supervision import tell_supervisor
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.store import Store
from herdsman.store.tables import Loan, Project, Session
from herdsman.store.transaction import Tx


def admit(tx: Tx, session: Session) -> Session:
    """Store a new session, under the first name like its own that is free."""
    check_seat(tx, session.role, session.project)
    session.name = _free_name(tx, session.name)
    session.tag = secrets.token_hex(4)
    session.activity = Activity.IDLE if session.attached else Activity.STARTING
    _announce(tx, tx.insert(session))
    return session


def readmit(tx: Tx, agent: Session) -> None:
    """Bring back an Agent that has ended, with its conversation. Its name may have been taken meanwhile."""
    agent.name = _free_name(tx, agent.name)
    agent.lifecycle, agent.activity = Lifecycle.LIVE, Activity.STARTING
    agent.failures = agent.crashes = agent.lost_machines = 0
    _announce(tx, agent)


def pause(tx: Tx, session: Session, cause: PauseCause, reason: str | None = None) -> None:
    """Stop its work and end its Agents, and keep its conversation and its messages."""
    if session.lifecycle is not Lifecycle.LIVE:
        return
    requests.call_off(tx, session, reason)
    watches.tell_of_stop(tx, session, Lifecycle.PAUSED)
    close_turn(tx, session, TurnOutcome.CUT)
    for agent in agents_of(tx, session):
        dismiss(tx, agent, "you were paused")
    _stop(tx, session, Lifecycle.PAUSED)
    session.pause_cause, session.pause_reason = cause, reason
    if session.assignment:
        session.assignment.state = AssignmentState.PAUSED
    tx.record("session.paused", session, name=session.name, cause=cause, reason=reason)
    tx.wake(Topic.CONCERN, EVERYONE)


def pause_on_purpose(tx: Tx, session: Session) -> None:
    """One that the hub has paused already is then no longer for `herdsman resume` to restart."""
    pause(tx, session, PauseCause.STOPPED)
    if session.pause_cause is PauseCause.IN_TERMINAL:  # it takes effect at the hand-back
        tx.get_one(Loan, session.id).pause_cause = PauseCause.STOPPED
    elif session.lifecycle is Lifecycle.PAUSED:
        session.pause_cause = PauseCause.STOPPED


def resume(tx: Tx, session: Session) -> None:
    if session.lifecycle is not Lifecycle.PAUSED:
        return
    check_not_in_terminal(session)
    session.lifecycle, session.activity = Lifecycle.LIVE, Activity.STARTING
    session.pause_cause = session.pause_reason = None
    session.failures = session.crashes = session.lost_machines = 0
    if session.assignment:
        session.assignment.state = AssignmentState.ACTIVE
    tx.record("session.resumed", session, name=session.name)
    tx.wake(Topic.SESSION, session.id)


def end(tx: Tx, session: Session) -> None:
    if session.lifecycle is Lifecycle.ENDED:
        return
    for agent in agents_of(tx, session):
        end(tx, agent)
    requests.call_off(tx, session)
    holds.refuse_all(tx, session)
    watches.tell_of_stop(tx, session, Lifecycle.ENDED)
    close_turn(tx, session, TurnOutcome.LOST)
    questions.close(tx, session)
    handover.take_back_from_seat(tx, session)
    mailbox.drop_all(tx, session)
    _stop(tx, session, Lifecycle.ENDED)
    if session.attached:
        session.pid = session.pid_started = None
    tx.record("session.vanished", session, name=session.name, role=session.role)


def dismiss(tx: Tx, agent: Session, cause: str) -> None:
    """End an Agent whose owner would else go on waiting for it."""
    if agent.lifecycle is Lifecycle.ENDED:
        return
    end(tx, agent)
    advice = "Changes that it made stay. If you still need its work, call continue_agent."
    tell_supervisor(tx, agent, StatusOutcome.ENDED, f"{agent.label} ended with no result, as {cause}. {advice}")


def revoke_launch(tx: Tx, session: Session) -> None:
    """End its process. The next message starts another, as do those of a turn that this cuts short."""
    session.generation += 1
    session.token_hash = None
    tx.wake(Topic.SESSION, session.id)


def ask_for_program(session: Session, harness: str | None, model: str | None) -> None:
    """For its next launch, which is given a recap if that cannot resume its conversation."""
    session.harness, session.model = harness, model
    session.fallback_harness, session.fallback_model, session.failed_fallbacks = None, None, []


def end_departed(tx: Tx) -> None:
    """Before a seat or a name is claimed, for a holder whose program has exited, if its worker has yet to notice."""
    for session in unended_sessions(tx, Session.attached.is_(True), Session.pid.is_not(None)):
        if any(process and process.has_exited() for process in (session.process, session.bridge)):
            end(tx, session)


async def wait_until_stopped(store: Store, session: Session) -> None:
    """Return once the processes are gone that a session and its Agents had when it was paused or ended."""
    stopping = select(Session).where(is_below(session), Session.launched, Session.lifecycle == Lifecycle.ENDED)
    for each in (session, *await store.run(lambda tx: tx.scalars(stopping).all())):
        await _wait_for_processes(store, each)


async def _wait_for_processes(store: Store, session: Session) -> None:
    def stopped(tx: Tx) -> bool:
        current = tx.get_one(Session, session.id)
        relaunched = current.generation > session.generation and current.token_hash is not None
        return relaunched or not current.launched

    await store.until(Topic.SESSION, session.id, stopped)


def _free_name(tx: Tx, name: str) -> str:
    return first_free(name, lambda candidate: bool(unended_sessions(tx, Session.name == candidate)))


def _announce(tx: Tx, session: Session) -> None:
    tx.record("session.appeared", session, name=session.name, role=session.role)
    tx.wake(Topic.SESSION, session.id)


def _stop(tx: Tx, session: Session, lifecycle: Lifecycle) -> None:
    session.lifecycle = lifecycle
    session.pause_cause = session.awaited_account = session.not_before = session.queued_since = None
    session.awaited_slot = None
    revoke_launch(tx, session)
    tx.wake(Topic.MAIL, session.id)
    offer_room(tx, session)


def check_seat(tx: Tx, role: Role, project: Project | None) -> None:
    """An index holds this too. Looking first lets the error name the holder."""
    holder, place = None, "This hub"
    if role is Role.CHIEF:
        holder = next(iter(unended_sessions(tx, Session.role == Role.CHIEF)), None)
    elif role is Role.MANAGER and project:
        holder, place = mailbox.manager_of(tx, project), str(project.root)
    if holder:
        raise HerdsmanError(
            Code.CONFLICT,
            f"{place} already has a {role.title()}: {holder.name} ({holder.id}). "
            f"Talk to it with `herdsman say {holder.id} TEXT`, or end it with `herdsman stop {holder.id}`.",
        )
