"""Moves work to its target's new name, once the old one is gone."""

from sqlalchemy import ColumnElement, select

from herdsman.core import approvals
from herdsman.core.goal_state import goals_of
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.work.outside_changes import forget_shared_state
from herdsman.model.messages import Delivery, Kind
from herdsman.store.signals import Topic
from herdsman.store.tables import Approval, Assignment, Goal, Integration, Project
from herdsman.store.transaction import Tx


async def possible_new_targets(services: Services, assignment: Assignment) -> list[str]:
    """The branches that may take the place of a target that is gone: its new name, then `[integration] target`.

    The second is another branch, so it must wait until no request is open that was judged for the old one.
    """
    repository, settings = (
        services.workspaces.repository(assignment.project),
        await services.config.last_valid(assignment.project),
    )
    if assignment.joins_goal:  # only the hub names a goal's branch, and no branch of the person's can take its place
        return []
    stored, is_asked = await services.store.run(_look, assignment)  # another call may have followed it already
    renamed = await repository.new_name_of(assignment.target, assignment.created)
    names = (stored, renamed, None if is_asked else settings.integration.target)
    return [name for name in names if name and name not in (assignment.target, assignment.branch)]


async def retarget(services: Services, assignment: Assignment, target: str) -> None:
    """Give a new target to this assignment, and to all of its project that have the same one."""
    await services.store.run(_retarget, assignment, target)
    assignment.target = target


def _with_the_target_of(seen: Assignment) -> tuple[ColumnElement[bool], ...]:
    return Assignment.project_id == seen.project_id, Assignment.target == seen.target, Assignment.remote == seen.remote


def _look(tx: Tx, seen: Assignment) -> tuple[str, bool]:
    """Return an assignment's target as it is stored, and whether a request to merge into the old one is open."""
    requests = select(Integration.id).join(Assignment).where(*_with_the_target_of(seen), Integration.outcome.is_(None))
    return tx.get_one(Assignment, seen.id).target, bool(tx.scalar(requests.limit(1)))


def _retarget(tx: Tx, seen: Assignment, target: str) -> None:
    project, alike = tx.get_one(Project, seen.project_id), _with_the_target_of(seen)
    if not (works := tx.scalars(select(Assignment).where(*alike)).all()):
        return
    for work in works:  # retired ones too, which hold the record of squashes
        work.target = target
    for goal in goals_of(tx, project.id, Goal.target == seen.target):
        goal.target = target
    forget_shared_state(works)
    for approval in approvals.pending(tx, Approval.assignment_id.in_([work.id for work in works])):
        approval.summary = approval.summary.replace(f" into {seen.target}", f" into {target}", 1)
    if project.goal_branch == seen.target:
        project.goal_branch = target
    news = f"The target branch {seen.target_ref} is gone. {works[0].target_ref} takes its place."
    receivers: list[mailbox.Mailbox] = [project, *(work.lead for work in works if work.lead and not work.retired)]
    for receiver in receivers:
        mailbox.send(tx, receiver, Kind.NOTE, news, delivery=Delivery.QUIET)
    tx.wake(Topic.WAITING_WORK, project.id)
