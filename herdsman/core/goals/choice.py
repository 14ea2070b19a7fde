"""Finds the goal that a Manager's call is about, where it names none."""

from herdsman.core import goal_state
from herdsman.core.integration.queries import open_request
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import GoalState
from herdsman.store.tables import Goal
from herdsman.store.transaction import Tx


def goal_for_work(tx: Tx, project_id: str, named: str | None) -> Goal | None:
    """Return the goal that new work is for: the one that is named, or else the newest that is running, if any."""
    goal = goal_state.find_goal(tx, project_id, named) if named else _newest_running(tx, project_id)
    check_takes_work(goal)
    if goal and (own := goal_state.branch_of(tx, goal)) and open_request(tx, own):
        message = f"The goal {goal.id} is finished, and is being checked. It comes back to you if that fails."
        raise HerdsmanError(Code.CONFLICT, message)
    return goal


def _newest_running(tx: Tx, project_id: str) -> Goal | None:
    running = running_goals(tx, project_id)
    if len({goal.branch or goal.target for goal in running}) > 1:
        choices = join_names(f"{goal.id} ({goal.title})" for goal in running)
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"Several goals are running, so `goal` must name one of: {choices}.")
    return running[-1] if running else None


def running_goals(tx: Tx, project_id: str) -> list[Goal]:
    """A project's running goals, oldest first."""
    return sorted(goal_state.goals_of(tx, project_id, Goal.state == GoalState.RUNNING), key=lambda goal: goal.created)


def check_takes_work(goal: Goal | None) -> None:
    """Raise if a goal of the backlog is not running. One from `run` takes work again unless it is withdrawn."""
    if not goal or goal.state is GoalState.RUNNING or not (goal.in_backlog or goal.state.is_withdrawn):
        return
    sequel = {
        GoalState.QUEUED: "It comes to you as a message when it is its turn.",
        GoalState.READY: "It waits for the person, and comes back to you if they want more.",
        GoalState.STUCK: f"{goal.reason} The person can have it tried again with `herdsman edit {goal.id}`.",
    }
    raise HerdsmanError(Code.CONFLICT, f"The goal {goal.id} is {goal.state}. {sequel.get(goal.state, '')}".rstrip())
