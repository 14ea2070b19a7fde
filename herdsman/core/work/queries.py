"""Finds a repository's project, and assignments by their handle, the branch."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from herdsman.adapters.git.location import Location
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import AssignmentState, WorktreeState
from herdsman.store.tables import Assignment, Project, Session, Worktree
from herdsman.store.transaction import Tx


def find_project(tx: Tx, location: Location) -> Project | None:
    return tx.scalar(select(Project).where(Project.git_dir == location.git_dir))


def assignments(tx: Tx, *conditions: ColumnElement[bool]) -> Sequence[Assignment]:
    """The assignments that meet these conditions, oldest first. A goal's own branch is none, nor is a revert."""
    query = select(Assignment).where(~Assignment.is_goal_branch, Assignment.reverts.is_(None), *conditions)
    return tx.scalars(query.order_by(Assignment.id)).all()


def live_assignments(tx: Tx, *conditions: ColumnElement[bool]) -> Sequence[Assignment]:
    return assignments(tx, Assignment.state != AssignmentState.RETIRED, *conditions)


def goal_branches(tx: Tx, project_id: str) -> Sequence[Assignment]:
    """The rows that stand for the branches of a project's unfinished goals."""
    unfinished = (Assignment.is_goal_branch, Assignment.state != AssignmentState.RETIRED)
    return tx.scalars(select(Assignment).where(Assignment.project_id == project_id, *unfinished)).all()


def live_reverts(tx: Tx, project_id: str) -> Sequence[Assignment]:
    """The rows of a project's reverts that are in the merge queue, or wait as pull requests."""
    unfinished = (Assignment.reverts.is_not(None), Assignment.state != AssignmentState.RETIRED)
    return tx.scalars(select(Assignment).where(Assignment.project_id == project_id, *unfinished)).all()


def newest_assignment(tx: Tx, project: Project, branch: str) -> Assignment | None:
    """The latest assignment on a branch, which is the live one if there is one."""
    query = select(Assignment).where(Assignment.project_id == project.id, Assignment.branch == branch)
    return tx.scalar(query.order_by(Assignment.id.desc()).limit(1))


def find_assignment(tx: Tx, project: Project, branch: str) -> Assignment:
    if (assignment := newest_assignment(tx, project, branch)) and assignment.is_goal_branch:
        message = f"`{branch}` is the branch of the goal {assignment.goal_id}, and has no Lead. finish_goal lands it."
        raise HerdsmanError(Code.CONFLICT, message)
    if assignment and not assignment.reverts:
        return assignment
    known = join_names(each.branch for each in live_assignments(tx, Assignment.project_id == project.id))
    raise HerdsmanError(Code.NOT_FOUND, f"This project has no work on the branch `{branch}`. It has: {known}.")


def require_under_way(assignment: Assignment) -> Session:
    """Return an assignment's Lead, or raise the reason why it cannot be worked on."""
    if assignment.state is AssignmentState.RETIRED:
        raise retired_error(assignment)
    if assignment.is_goal_branch:
        raise HerdsmanError(Code.CONFLICT, f"{assignment.branch} is a goal's own branch, and has no Lead.")
    if not assignment.lead:
        awaited = [each.branch for each in assignment.dependencies]
        cause = f"the merge of {join_names(awaited)}" if awaited else "its start"
        raise HerdsmanError(
            Code.CONFLICT,
            f"The work on {assignment.branch} still waits for {cause}, and has no Lead yet. "
            "Wait for its result, or call cancel_work.",
        )
    if worktree_of(assignment).state is WorktreeState.REMOVING:
        raise HerdsmanError(
            Code.CONFLICT, f"The worktree of {assignment.branch} is being removed. Wait for the outcome."
        )
    return assignment.lead


def worktree_of(assignment: Assignment) -> Worktree:
    assert assignment.worktree, "only an assignment that has not started lacks one"
    return assignment.worktree


def retired_error(assignment: Assignment) -> HerdsmanError:
    if (worktree := assignment.worktree) and worktree.state is WorktreeState.RELEASED:
        message = f"The person has taken over {assignment.branch}, in {worktree.path}. That work is theirs to finish."
        return HerdsmanError(Code.RETIRED, message)
    return HerdsmanError(
        Code.RETIRED,
        f"The assignment on {assignment.branch} is over, and it has no worktree. "
        "To go on, call delegate_work with this branch, which keeps its commits.",
    )


def spent_reverts(tx: Tx, project_id: str) -> Sequence[Assignment]:
    """The reverts that have ended and still have their branches. One that became a pull request keeps its own."""
    has_ended = (Assignment.project_id == project_id, Assignment.retired.is_not(None), Assignment.head.is_not(None))
    query = select(Assignment).where(*has_ended, Assignment.reverts.is_not(None), Assignment.pull_request.is_(None))
    return tx.scalars(query).all()
