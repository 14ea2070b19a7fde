"""Starts a shift on a project's backlog, and the Manager that it needs."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

from herdsman.core import goal_state
from herdsman.core.messaging import mailbox
from herdsman.core.services.environments import Environments
from herdsman.core.sessions import lifecycle
from herdsman.core.sessions.queries import unended_sessions
from herdsman.model.clock import iso
from herdsman.model.environment import harmless
from herdsman.model.roles import Role
from herdsman.model.states import GoalState
from herdsman.store.signals import Topic
from herdsman.store.tables import Goal, Project, Session, Shift
from herdsman.store.transaction import Tx


@dataclass(frozen=True)
class ShiftLimits:
    until: float | None = None
    usd: float | None = None
    tokens: int | None = None


def start_shift(
    tx: Tx, environments: Environments, project: Project, limits: ShiftLimits, environment: Mapping[str, str]
) -> Shift:
    """Start a shift on all unfinished goals. While goals run, the present one takes them in, and keeps its spending."""
    shift = goal_state.current_shift(tx, project.id)
    if shift and not goal_state.goals_of(tx, project.id, Goal.shift_id == shift.id, Goal.state == GoalState.RUNNING):
        goal_state.end_shift(tx, shift, "Another shift was started.")
        tx.flush()
        shift = None
    shift = shift or tx.insert(Shift(project_id=project.id, environment={}))
    shift.until, shift.environment = limits.until or shift.until, harmless(environment)
    shift.budget_usd, shift.budget_tokens = limits.usd or shift.budget_usd, limits.tokens or shift.budget_tokens
    environments.remember_for_shift(shift, project, environment)
    for goal in goal_state.goals_of(
        tx, project.id, goal_state.IS_UNFINISHED, Goal.in_backlog | Goal.held_from.is_not(None)
    ):
        if goal.in_backlog or goal.is_held:  # one from `run` keeps its own deadline until that has passed
            goal.shift_id, goal.held_from, goal.idle_since = shift.id, shift.until, None
            shift.is_busy |= goal.state is GoalState.QUEUED and not goal.after
    wake_sessions(tx, project)
    tx.record(project, {"type": "shift.started", "reason": describe_limits(shift)})
    return shift


def wake_sessions(tx: Tx, project: Project) -> None:
    """Have all of a project look again at what a hold kept back."""
    for session in unended_sessions(tx, Session.project_id == project.id):
        tx.wake(Topic.MAIL, session.id)
    tx.wake(Topic.WAITING_WORK, project.id)
    tx.wake(Topic.GOAL_WATCH, project.id)


def describe_limits(shift: Shift) -> str:
    limits = [
        shift.until and f"until {iso(shift.until)}",
        shift.budget_usd and f"${shift.budget_usd:.2f}",
        shift.budget_tokens and f"{shift.budget_tokens} tokens",
    ]
    return ", ".join(each for each in limits if each) or "no limit"


def latest_shift(tx: Tx, project_id: str) -> Shift | None:
    newest = select(Shift).where(Shift.project_id == project_id).order_by(Shift.id.desc()).limit(1)
    return goal_state.current_shift(tx, project_id) or tx.scalar(newest)


def ensure_manager(tx: Tx, environments: Environments, project: Project, shift: Shift) -> Session:
    """Return a project's Manager, after starting one with the shift's environment if there is none."""
    lifecycle.end_exited(tx)
    if manager := mailbox.manager_of(tx, project):
        return manager
    new = Session(name=Role.MANAGER, role=Role.MANAGER, project=project, folder=project.root)
    return lifecycle.create_own_session(tx, environments, new, environments.of_shift(shift))
