"""Moves work to its target's new name, once the old one is gone."""

from sqlalchemy import select

from herdsman.adapters.git.moves import new_name_of
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.work.queries import live_assignments
from herdsman.model.messages import Delivery, Kind
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Project
from herdsman.store.transaction import Tx


async def possible_new_targets(services: Services, assignment: Assignment) -> list[str]:
    """The branches that may take the place of a target that is gone: its new name, then `[integration] target`."""
    stored = (await services.store.run(Tx.get_one, Assignment, assignment.id)).target  # it may be followed already
    renamed = await new_name_of(
        services.workspaces.repository(assignment.project), assignment.target, assignment.created
    )
    configured = (await services.config.last_valid(assignment.project)).integration.target
    names = (stored, renamed, configured)
    return [name for name in names if name and name not in (assignment.target, assignment.branch)]


async def retarget(services: Services, assignment: Assignment, target: str) -> None:
    """Give a new target to this assignment, and to all of its project that have the same one."""
    await services.store.run(_retarget, assignment, target)
    assignment.target = target


def _retarget(tx: Tx, seen: Assignment, target: str) -> None:
    project = tx.get_one(Project, seen.project_id)
    alike = (Assignment.project_id == project.id, Assignment.target == seen.target, Assignment.remote == seen.remote)
    if not (works := live_assignments(tx, *alike)):
        return
    for work in tx.scalars(select(Assignment).where(*alike)).all():  # retired ones hold the record of squashes
        work.target = target
    if project.goal_branch == seen.target:
        project.goal_branch = target
    news = f"The target branch {seen.target_ref} is gone. {works[0].target_ref} takes its place."
    receivers: list[mailbox.Mailbox] = [project, *(work.lead for work in works if work.lead)]
    for receiver in receivers:
        mailbox.send(tx, receiver, Kind.NOTE, news, delivery=Delivery.QUIET)
    tx.wake(Topic.WAITING_WORK, project.id)
