"""Gives a session a slot for its process: among `hub.processes` here, or on a machine of the cluster."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import psutil
from sqlalchemy import select

from herdsman.adapters.cluster.machine import Machine
from herdsman.adapters.cluster.wait_queue import Claim
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions import parking, purposes, run_state
from herdsman.core.sessions.hierarchy import agents_of, owners_above
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.sessions.status import BlockedOn, blocked_on, is_due
from herdsman.core.work.cluster.placement import destination_of, move_session, place_worktree
from herdsman.core.work.cluster.slots import slot_for, slot_key
from herdsman.core.work.cluster.sync_out import push_to_machine
from herdsman.model.fixed_limits import MIB
from herdsman.model.states import ProcessState
from herdsman.policy.project_config import ProjectConfig
from herdsman.store.tables import Project, Session
from herdsman.store.transaction import Tx

_BYTES_A_PROCESS = 512 * MIB
_LOWEST_DEFAULT = 16


def cap_of(config: ProjectConfig) -> int:
    """The most harness processes that may run here: `hub.processes`, or a default that follows the memory."""
    chosen = config.home_settings.hub.processes
    return chosen or max(_LOWEST_DEFAULT, psutil.virtual_memory().total // _BYTES_A_PROCESS)


def acquire(tx: Tx, session: Session, cap: int, *, overdue: bool) -> bool:
    """Whether a session may be launched now. If not, it is put in line, and idle processes are parked for it."""
    holders = tx.scalars(select(Session).where(Session.launched, Session.machine.is_(None))).all()
    staying = [holder for holder in holders if holder.process_state is ProcessState.RUNNING]
    ahead = _ahead_of(tx, session)
    if len(holders) + ahead < cap or (overdue and _clears_a_jam(tx, holders, session, first=not ahead)):
        return True
    if not session.queued_since:
        run_state.queue_for_process_slot(session)
        tx.record(session, {"type": "session.queued", "name": session.name, "processes": cap})
    if (lacking := len(staying) + ahead + 1 - cap) > 0:
        parking.park_some(tx, staying, lacking, overdue=overdue)
    return False


def _ahead_of(tx: Tx, session: Session) -> int:
    """Count the sessions ahead in line. The deepest Agent goes first, as its owners wait for it, then the oldest."""

    def rank(each: Session) -> tuple[int, float, str]:
        return -len(owners_above(tx, each)), each.queued_since or float("inf"), each.id

    own = rank(session)
    return sum(rank(each) < own for each in unended_sessions(tx, Session.queued_since.is_not(None)))


def _clears_a_jam(tx: Tx, holders: Sequence[Session], session: Session, *, first: bool) -> bool:
    """Whether a session may pass the cap, because every running one is stuck and this one can do something about it."""
    if not all(_is_stuck(tx, holder) for holder in holders):
        return False
    is_waited_for = first and session.is_agent and any(agents_of(tx, holder) for holder in holders)
    superiors = (each for holder in holders for each in _superiors_of(tx, holder))
    return is_waited_for or session in superiors


def _is_stuck(tx: Tx, holder: Session) -> bool:
    """Whether a session is in a turn that will not end by itself. An owner's script may wait there for its Agents."""
    waits = holder.silent_since or agents_of(tx, holder) or blocked_on(tx, holder) is BlockedOn.PERMISSION
    return bool(waits) and not parking.can_be_parked(tx, holder)


def _superiors_of(tx: Tx, holder: Session) -> list[Session | None]:
    return [*owners_above(tx, holder), mailbox.manager_of(tx, holder.project) if holder.project else None]


class NotDueError(Exception):
    """The session needs no process, or has ceased to while it waited."""


@asynccontextmanager
async def slot_of(services: Services, session: Session) -> AsyncIterator[Machine | None]:
    """Hold a session's slot on the cluster, and yield that machine. None for a session that runs here."""
    if not (session.machine and (project := session.project)):
        yield None
        return

    async def destination() -> str | None:
        if not (current := await services.store.run(_if_due, session.id)):
            raise NotDueError
        job = purposes.behaviour_of(current).cluster_job if current.purpose else "lead"
        return await destination_of(services, project, job, current.machine)

    async def explain(reason: str) -> None:
        await services.store.run(_note_wait, session.id, reason)

    async with slot_for(services, Claim(slot_key(session), spreads=True), destination, explain) as machine:
        yield machine


async def ensure_folder_on_machine(services: Services, session: Session, machine: Machine | None) -> None:
    """Put a session's folder on the machine where it has its slot, unless a tool has placed it elsewhere meanwhile."""
    if not session.machine or session.machine == (machine and machine.name):
        return
    if session.purpose and session.project:
        await _create_scratch(services, session.project, session, machine)
    elif work := (session.lead or session).assignment:
        await place_worktree(services, work.id, machine)


async def _create_scratch(services: Services, project: Project, agent: Session, machine: Machine | None) -> None:
    """Give an Agent that the hub has started its scratch worktree, where it has its slot."""
    wanted = await services.store.run(purposes.behaviour_of(agent).checkout, agent)
    scratch = services.workspaces.scratch(project, wanted.folder, machine)
    if machine:
        await push_to_machine(services, project, machine, wanted.head, wanted.base)
    await scratch.discard()  # an earlier try may have been cut short
    await scratch.create(wanted.head)
    await services.store.run(lambda tx: move_session(tx, tx.get_one(Session, agent.id), scratch.machine, scratch.path))


def _if_due(tx: Tx, session_id: str) -> Session | None:
    if is_due(tx, session := tx.get_one(Session, session_id)):
        return session
    run_state.needs_no_process(tx, session)
    return None


def _note_wait(tx: Tx, session_id: str, reason: str) -> None:
    session = tx.get_one(Session, session_id)
    if is_due(tx, session) and reason != session.wait_reason:
        run_state.queue_for(tx, session, reason)
        tx.record(session, {"type": "cluster.awaited", "name": session.name, "reason": reason})
