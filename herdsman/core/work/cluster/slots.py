"""Waits for a slot on a machine, and frees one if those that hold it have nothing to do."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import anyio
from sqlalchemy import select

from herdsman.adapters.cluster.fleet import Fleet
from herdsman.adapters.cluster.machine import Machine
from herdsman.adapters.cluster.wait_queue import Claim
from herdsman.core.services import Services
from herdsman.core.sessions import parking
from herdsman.model.states import UNPLACED, ProcessState
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_LOOK_AGAIN_SECONDS = 1  # nothing tells of a machine that is given up, or of new settings


@asynccontextmanager
async def slot_for(
    services: Services,
    claim: Claim,
    destination: Callable[[], Awaitable[str | None]],
    explain: Callable[[str], Awaitable[None]],
) -> AsyncIterator[Machine | None]:
    """Wait for a slot, hold it for the block, and yield its machine. None once `destination` is the hub's own.

    `explain` is told why it waits, at each look.
    """
    fleet, overdue_at = services.workspaces.fleet, anyio.current_time() + parking.PATIENCE_SECONDS
    with fleet.queue.enqueue(claim) as step_out:
        while wanted := await destination():
            claim.machine = wanted
            await fleet.survey()
            if not (machine := fleet.queue.machine_for(claim, fleet.machines)):
                await explain(_why_not(fleet, wanted))
                names = [each.name for each in fleet.machines if wanted in (each.name, UNPLACED)]
                await services.store.run(_make_room, names, overdue=anyio.current_time() >= overdue_at)
                with anyio.move_on_after(_LOOK_AGAIN_SECONDS):
                    await fleet.changes.wait()
                continue
            async with machine.slot(claim.key) as is_granted:
                if is_granted:
                    step_out()
                    yield machine
                    return
            await explain(f"waits for a slot, which Dask has not granted on {machine.name}")
    yield None


def slot_key(session: Session) -> str:
    """The name of a session's slot. Agents share their Lead's."""
    return session.id if session.purpose else session.lead_id or session.id


def _why_not(fleet: Fleet, wanted: str) -> str:
    if wanted != UNPLACED:
        is_there = fleet.find(wanted)
        return (
            f"waits for a slot on {wanted}, where its worktree is"
            if is_there
            else f"waits. {fleet.explain_absence(wanted)}"
        )
    return (
        "waits for a slot, as all in the cluster are taken"
        if fleet.machines
        else f"waits. {fleet.explain_no_machines()}"
    )


def _make_room(tx: Tx, machines: list[str], *, overdue: bool) -> None:
    """Park one idle process on these machines, unless one is stopping already."""
    holders = tx.scalars(select(Session).where(Session.launched, Session.machine.in_(machines))).all()
    if all(holder.process_state is ProcessState.RUNNING for holder in holders):  # else one is making room already
        busy = {slot_key(holder) for holder in holders if not parking.can_be_parked(tx, holder)}
        parking.park_some(tx, [holder for holder in holders if slot_key(holder) not in busy], 1, overdue=overdue)
