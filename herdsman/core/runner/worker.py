"""The worker of each session. A step is the whole life of one process, or of an attached session."""

from collections.abc import Iterable

import anyio
from sqlalchemy import select

from herdsman.adapters.concurrency import background
from herdsman.adapters.process.exits import until_exited
from herdsman.adapters.process.identity import ProcessId
from herdsman.core.runner import capacity
from herdsman.core.runner.capacity import NotDueError, slot_of
from herdsman.core.runner.failures import seconds_until_retry
from herdsman.core.runner.launch import Launch
from herdsman.core.services import Services
from herdsman.core.sessions import lifecycle
from herdsman.core.sessions.auth import issue_token
from herdsman.core.sessions.lifecycle import close_turn, mark_idle_or_due
from herdsman.core.sessions.queries import open_turn
from herdsman.core.sessions.status import is_due
from herdsman.core.workers import Worker
from herdsman.model.states import Activity, Lifecycle, TurnOutcome
from herdsman.policy.project_config import ConfigError, ProjectConfig
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_CONFIG_RETRY_SECONDS = 1


async def _step(services: Services, session_id: str) -> float | None:
    store = services.store
    session = await store.run(Tx.get_one, Session, session_id)
    if session.attached:
        await _watch_attached(services, session)
        return None
    if session.launched:  # by a hub that was killed
        await store.run(_note_crash, session_id)
        await services.workspaces.of(session).end_leftovers(session_id, session.process)
        await store.run(_end_launch, session_id)
    await anyio.sleep(seconds_until_retry(session))
    try:
        await _launch(services, session)
    except NotDueError:
        pass
    except ConfigError as mistake:
        return await store.run(_wait_for_config, session_id, mistake.message)
    return None


async def _launch(services: Services, session: Session) -> None:
    async with slot_of(services, session) as machine:
        session, token, config = await _wait_for_a_place(services, session)
        try:
            await Launch(services, session, token, config, machine).run()
        finally:
            with anyio.CancelScope(shield=True):
                await services.store.run(_end_launch, session.id)


def _wait_for_config(tx: Tx, session_id: str, mistake: str) -> float | None:
    """Show why a session that needs a process gets none, and return the seconds until the next look."""
    if not is_due(tx, session := tx.get_one(Session, session_id)):
        capacity.release(tx, session)
        return None
    capacity.dequeue(tx, session)
    if session.awaited_slot != (reason := f"waits for a file to be mended. {mistake}"):
        session.awaited_slot, session.activity = reason, Activity.STARTING
        tx.record(session, {"type": "hub.held_up", "reason": mistake})
    return _CONFIG_RETRY_SECONDS


async def _watch_attached(services: Services, session: Session) -> None:
    """Until it ends, as it does with its program or its bridge: its Agents must not outlive those."""

    async def end_with(process: ProcessId) -> None:
        await until_exited(process)
        await services.store.run(lambda tx: lifecycle.end(tx, tx.get_one(Session, session.id)))

    def has_ended(tx: Tx) -> bool:
        return tx.get_one(Session, session.id).lifecycle is Lifecycle.ENDED

    async with background() as tasks:
        for process in filter(None, (session.process, session.bridge)):
            tasks.start_soon(end_with, process)
        await services.store.until(Topic.SESSION, session.id, has_ended)


async def _wait_for_a_place(services: Services, session: Session) -> tuple[Session, str, ProjectConfig]:
    """Return the session as it is launched, its token and its configuration. Raise if it needs no process."""
    overdue_at = anyio.current_time() + lifecycle.PATIENCE_SECONDS
    while True:
        overdue = anyio.current_time() >= overdue_at
        with services.store.signals.expect(Topic.PROCESS_SLOTS, EVERYONE) as change:
            config = await services.config.read(session.project)
            session, token = await services.store.run(_begin_launch, session.id, capacity.cap_of(config), overdue)
            if token:
                return session, token, config
            if not session.queued_since:
                raise NotDueError
            with anyio.move_on_after(lifecycle.PATIENCE_SECONDS if overdue else overdue_at - anyio.current_time()):
                await change.wait()


def _begin_launch(tx: Tx, session_id: str, cap: int, overdue: bool) -> tuple[Session, str | None]:
    session = tx.get_one(Session, session_id)
    session.awaited_slot = None
    if not is_due(tx, session):
        capacity.release(tx, session)
    elif session.machine or capacity.acquire(tx, session, cap, overdue=overdue):
        session.generation += 1
        session.launched, session.activity = True, Activity.STARTING
        return session, issue_token(session)
    return session, None


def _note_crash(tx: Tx, session_id: str) -> None:
    session = tx.get_one(Session, session_id)
    if open_turn(tx, session):
        session.crashes += 1
    _revoke_token(tx, session_id)


def _revoke_token(tx: Tx, session_id: str) -> Session:
    """From here on, the launch's processes can do nothing through the hub."""
    session = tx.get_one(Session, session_id)
    session.token_hash = None
    close_turn(tx, session, TurnOutcome.LOST)
    return session


def _end_launch(tx: Tx, session_id: str) -> None:
    session = _revoke_token(tx, session_id)
    session.launched, session.pid, session.pid_started = False, None, None
    mark_idle_or_due(tx, session)
    tx.wake(Topic.SESSION, session_id)
    tx.wake(Topic.PROCESS_SLOTS, EVERYONE)


def _unfinished(tx: Tx) -> Iterable[str]:
    return tx.scalars(select(Session.id).where(Session.launched | (Session.lifecycle == Lifecycle.LIVE)))


SESSION_WORKER = Worker("session", (Topic.SESSION, Topic.MAIL), _unfinished, _step)
