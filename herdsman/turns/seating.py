"""Gives a session that belongs on a cluster its slot, and its folder on that machine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from herdsman.assignments.machines.placing import destination_of, move_session, place
from herdsman.assignments.machines.slots import slot_for, slot_key
from herdsman.assignments.machines.supplying import supply
from herdsman.cluster.line import Claim
from herdsman.cluster.machine import Machine
from herdsman.model.names import review_folder
from herdsman.model.states import Activity
from herdsman.services import Services
from herdsman.sessions.obstacles import is_due
from herdsman.store.tables import Integration, Review, Session
from herdsman.store.transaction import Tx
from herdsman.turns import places


class NotDueError(Exception):
    """It needs no process, or has ceased to while it waited."""


@asynccontextmanager
async def slot_of(services: Services, session: Session) -> AsyncIterator[Machine | None]:
    """None for one that runs on the hub's machine."""
    if not (session.machine and (project := session.project)):
        yield None
        return

    async def destination() -> str | None:
        if not (current := await services.store.run(_if_due, session.id)):
            raise NotDueError
        return destination_of(services, project, "reviewer" if current.is_reviewer else "lead", current.machine)

    async def explain(reason: str) -> None:
        await services.store.run(_note_wait, session.id, reason)

    async with slot_for(services, Claim(slot_key(session), spreads=True), destination, explain) as machine:
        yield machine


async def settle_in(services: Services, session: Session, machine: Machine | None) -> None:
    """Its folder may turn out to be on another machine, if a tool has needed it meanwhile."""
    if not session.machine or session.machine == (machine and machine.name):
        return
    if session.is_reviewer:
        await _check_out_for_review(services, session, machine)
    elif work := (session.lead or session).assignment:
        await place(services, work.id, machine)


async def _check_out_for_review(services: Services, reviewer: Session, machine: Machine | None) -> None:
    review = await services.store.run(Tx.get_one, Review, reviewer.id)
    request = await services.store.run(Tx.get_one, Integration, review.request_id)
    scratch = services.scratch(project := request.assignment.project, review_folder(request.id), machine)
    if machine:
        await supply(services, project, machine, request.head, review.base or request.head)
    await scratch.discard()  # an earlier try may have been cut short
    await scratch.create(request.head)
    await services.store.run(
        lambda tx: move_session(tx, tx.get_one(Session, reviewer.id), scratch.machine, scratch.path)
    )


def _if_due(tx: Tx, session_id: str) -> Session | None:
    if is_due(tx, session := tx.get_one(Session, session_id)):
        return session
    places.stand_down(tx, session)
    return None


def _note_wait(tx: Tx, session_id: str, reason: str) -> None:
    session = tx.get_one(Session, session_id)
    if is_due(tx, session) and reason != session.awaited_slot:
        session.awaited_slot, session.activity = reason, Activity.STARTING
        tx.record("cluster.awaited", session, name=session.name, reason=reason)
