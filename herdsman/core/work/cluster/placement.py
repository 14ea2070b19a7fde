"""Puts a worktree on a machine: at first, and again from its last saved state once that machine is given up."""

from pathlib import Path

from sqlalchemy import select

from herdsman.adapters.cluster.clone import Clone
from herdsman.adapters.cluster.machine import Machine
from herdsman.adapters.workspace.snapshots import branch_head_in, create_worktree
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions import run_state
from herdsman.core.work.cluster.sync_out import in_clone, synced_clone
from herdsman.core.work.queries import worktree_of
from herdsman.model.api.events import Placement
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Delivery, Kind
from herdsman.model.names import slug
from herdsman.model.states import UNPLACED, Lifecycle
from herdsman.settings.cluster import ClusterJob
from herdsman.store.tables import Assignment, Project, Session
from herdsman.store.transaction import Tx

_MOVED = (
    "The machine that you worked on is gone, and your folder is now {folder}. It has the commits and the uncommitted "
    "files that were last saved, at the end of a turn. What was done since is lost, and so are ignored files and any "
    "merge or rebase under way. Look at `git status` and `git log`, and do again what is missing."
)
_LEFT = "The worktree of {branch} was cut again from its last saved state. Whatever was not saved is only in {place}."


async def destination_of(services: Services, project: Project, job: ClusterJob, machine: str | None) -> str | None:
    """The machine that a folder stays on. UNPLACED means any of the cluster's, and None the hub's own."""
    if machine is None:
        return None
    has_scheduler = (await services.config.current(None)).cluster.scheduler
    if has_scheduler and machine != UNPLACED and not services.workspaces.fleet.has_given_up(machine):
        return machine
    return UNPLACED if (await services.config.read(project)).uses_cluster(job) else None


def folder_name(services: Services, work: Assignment, generation: int) -> Path:
    """A worktree's path below a home's `worktrees`. It is new in each generation, so nobody has worked there yet."""
    return Path(slug(work.project.root.name), f"{slug(work.branch)}-{services.address.hub[:6]}-{work.id}-{generation}")


async def place_worktree(services: Services, assignment_id: str, chosen: Machine | None = None) -> Assignment:
    """Give a worktree a machine if it needs one, and return the assignment as it then is. The machine may be away."""
    async with services.locks.placement(assignment_id):
        work = await services.store.run(Tx.get_one, Assignment, assignment_id)
        if not (present := worktree_of(work).machine):
            return work
        if present == UNPLACED or not services.workspaces.fleet.find(present):
            await services.workspaces.fleet.survey()
        match await destination_of(services, work.project, "lead", present):
            case None:
                return await _bring_home(services, work)
            case destination if destination == UNPLACED:
                return await _send_to(services, work, chosen or _emptiest(services))
        return work


def _emptiest(services: Services) -> Machine:
    if not (machines := services.workspaces.fleet.machines):
        raise HerdsmanError(
            Code.UNAVAILABLE, f"The worktree has no machine. {services.workspaces.fleet.explain_no_machines()}"
        )
    return max(machines, key=lambda machine: machine.free)


async def _send_to(services: Services, work: Assignment, machine: Machine) -> Assignment:
    worktree, repository = worktree_of(work), services.workspaces.repository(work.project)
    path, snapshot = machine.home.worktrees / folder_name(services, work, worktree.generation + 1), worktree.snapshot
    head = await branch_head_in(repository, snapshot) if snapshot else worktree.saved_head or worktree.start
    async with synced_clone(services, work.project, machine, snapshot or head):
        sandboxed = services.workspaces.is_sandboxed(work.project)
        await in_clone(
            machine, work.project, Clone.add_worktree, path, work.branch, head, snapshot, sandboxed=sandboxed
        )
        return await services.store.run(_note_placed, work.id, machine.name, path)


async def _bring_home(services: Services, work: Assignment) -> Assignment:
    """Cut a worktree on the hub's own machine, from its last saved state."""
    worktree, repository = worktree_of(work), services.workspaces.repository(work.project)
    path = services.home.worktrees / folder_name(services, work, worktree.generation + 1)
    await repository.worktrees.discard(path)  # an earlier try may have been cut short
    await create_worktree(
        repository, path, work.branch, worktree.snapshot, sandboxed=services.workspaces.is_sandboxed(work.project)
    )
    return await services.store.run(_note_placed, work.id, None, path)


def _note_placed(tx: Tx, assignment_id: str, machine: str | None, path: Path) -> Assignment:
    work = tx.get_one(Assignment, assignment_id)
    worktree = worktree_of(work)
    left: Placement | None = (
        {"machine": worktree.machine, "worktree": str(worktree.path)} if worktree.generation else None
    )
    tx.record(
        work.project,
        {"type": "work.placed", "branch": work.branch, "machine": machine, "worktree": str(path), "left": left},
    )
    if left:
        worktree.left_behind = [*(worktree.left_behind or ()), place := f"{worktree.path}, on {worktree.machine}"]
        mailbox.send(
            tx, work.project, Kind.NOTE, _LEFT.format(branch=work.branch, place=place), delivery=Delivery.QUIET
        )
    inside = select(Session).where(Session.folder == worktree.path, Session.machine.is_not(None))
    for session in tx.scalars(inside).all():
        if left and session.conversation.id and session.lifecycle is not Lifecycle.ENDED:
            mailbox.send(tx, session, Kind.NOTE, _MOVED.format(folder=path), delivery=Delivery.QUIET)
        move_session(tx, session, machine, path)
    worktree.machine, worktree.path, worktree.generation = machine, path, worktree.generation + 1
    worktree.prepared = worktree.deleting = False
    return work


def move_session(tx: Tx, session: Session, machine: str | None, folder: Path) -> None:
    """Give a session a folder on another machine. Its conversation stays behind, so it goes on from a recap."""
    session.machine, session.folder, session.conversation.harness = machine, folder, None
    if session.pid:
        run_state.revoke_launch(tx, session)
