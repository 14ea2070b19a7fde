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
from herdsman.core.sessions import lifecycle, parking, run_state
from herdsman.core.sessions.lifecycle import close_turn
from herdsman.core.sessions.queries import open_turn
from herdsman.core.sessions.status import is_due
from herdsman.core.workers import Worker
from herdsman.model.states import Lifecycle, TurnOutcome
from herdsman.policy.project_config import ConfigError, ProjectConfig
from herdsman.store.reserve import essential
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


async def _step(services: Services, session_id: str) -> None:
    store = services.store
    session, retry_in = await store.run(_load, session_id)
    if session.attached:
        await _watch_attached(services, session)
        return
    if session.launched:  # by a hub that was killed
        with essential():
            await store.run(_note_crash, session_id)
            await services.workspaces.of(session).end_leftovers(session_id, session.process)
            await store.run(_end_launch, session_id)
    await anyio.sleep(retry_in)
    try:
        await _launch(services, session)
    except NotDueError:
        pass
    except ConfigError as mistake:
        if await store.run(_wait_for_config, session_id, mistake.message):
            raise


def _load(tx: Tx, session_id: str) -> tuple[Session, float]:
    return (session := tx.get_one(Session, session_id)), seconds_until_retry(session)


async def _launch(services: Services, session: Session) -> None:
    async with slot_of(services, session) as machine:
        session, token, config = await _wait_for_process_slot(services, session)
        try:
            await Launch(services, session, token, config, machine).run()
        finally:
            with anyio.CancelScope(shield=True), essential():
                await services.store.run(_end_launch, session.id)


def _wait_for_config(tx: Tx, session_id: str, mistake: str) -> bool:
    """Show in a session's row why it gets no process. Return whether it needs one."""
    if due := is_due(tx, session := tx.get_one(Session, session_id)):
        run_state.queue_for(tx, session, f"waits for a file to be mended. {mistake}")
    else:
        run_state.needs_no_process(tx, session)
    return due


async def _watch_attached(services: Services, session: Session) -> None:
    """End an attached session when its program or its bridge exits, so that its Agents do not outlive those."""

    async def end_with(process: ProcessId) -> None:
        await until_exited(process)
        await services.store.run(lambda tx: lifecycle.end(tx, tx.get_one(Session, session.id)))

    def has_ended(tx: Tx) -> bool:
        return tx.get_one(Session, session.id).lifecycle is Lifecycle.ENDED

    async with background() as tasks:
        for process in filter(None, (session.process, session.bridge)):
            tasks.start_soon(end_with, process)
        await services.store.until(Topic.SESSION, session.id, has_ended)


async def _wait_for_process_slot(services: Services, session: Session) -> tuple[Session, str, ProjectConfig]:
    """Return the session as it is launched, its token and its configuration. Raise if it needs no process."""
    overdue_at = anyio.current_time() + parking.PATIENCE_SECONDS
    while True:
        overdue = anyio.current_time() >= overdue_at
        with services.store.signals.expect(Topic.PROCESS_SLOTS, EVERYONE) as change:
            config = await services.config.read(session.project, session.goal)
            session, token = await services.store.run(_begin_launch, session.id, capacity.cap_of(config), overdue)
            if token:
                return session, token, config
            if not session.queued_since:
                raise NotDueError
            with anyio.move_on_after(parking.PATIENCE_SECONDS if overdue else overdue_at - anyio.current_time()):
                await change.wait()


def _begin_launch(tx: Tx, session_id: str, cap: int, overdue: bool) -> tuple[Session, str | None]:
    """Store a launch and return its token, if the session is due and has a slot."""
    session = tx.get_one(Session, session_id)
    if not is_due(tx, session):
        run_state.needs_no_process(tx, session)
    elif session.machine or capacity.acquire(tx, session, cap, overdue=overdue):
        return session, run_state.begin_launch(tx, session)
    return session, None


def _note_crash(tx: Tx, session_id: str) -> None:
    """Count the hub's death against a session that was in a turn, and cut its old processes off."""
    session = tx.get_one(Session, session_id)
    if open_turn(tx, session):
        session.retries.crashes += 1
    _cut_off(tx, session)


def _end_launch(tx: Tx, session_id: str) -> None:
    _cut_off(tx, session := tx.get_one(Session, session_id))
    run_state.end_launch(tx, session)


def _cut_off(tx: Tx, session: Session) -> None:
    """Revoke a launch's token, and queue the messages of its open turn again."""
    run_state.revoke_token(session)
    close_turn(tx, session, TurnOutcome.LOST)


def _unfinished(tx: Tx) -> Iterable[str]:
    return tx.scalars(select(Session.id).where(Session.launched | (Session.lifecycle == Lifecycle.LIVE)))


SESSION_WORKER = Worker("session", "session", (Topic.SESSION, Topic.MAIL), _unfinished, _step)
