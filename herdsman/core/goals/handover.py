"""Gives a goal of the backlog a branch of its own, and hands it to the Manager."""

from herdsman.adapters.git.repository import Repository
from herdsman.core import goal_state
from herdsman.core.goals import backlog
from herdsman.core.goals.shifts import ensure_manager
from herdsman.core.goals.watch import look_at_issues
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions import run_state
from herdsman.core.sessions.queries import open_turn
from herdsman.core.work.targets import Target, choose_target, read_branch
from herdsman.model.errors import Code, HerdsmanError, TransientError, join_names
from herdsman.model.messages import Delivery, Kind
from herdsman.model.names import collide, first_free, slug
from herdsman.model.states import AssignmentState, GoalState
from herdsman.settings.schema import Settings
from herdsman.store.tables import Assignment, Goal, Project, Session
from herdsman.store.transaction import Tx

_FULL_CONTEXT = 0.25  # the share from which a Manager's conversation is not worth carrying into the next goal
_HOW = (
    "A goal with a `branch` is from the backlog, and the person is away. Pass its `goal` to delegate_work. Its Leads' "
    "work joins that branch when you call integrate_branch, with no approval, so read the code there with `git show`. "
    "It starts with the work of the goals that it is `after`. If it conflicts with another, it comes back to you once "
    "that has landed. Do not call remove_worktree. Once all of its work is merged, or dropped with drop_work, call "
    "finish_goal: the person decides on your `summary` alone."
)


async def hand_over(services: Services, project: Project, goal: Goal, settings: Settings) -> None:
    """Start a queued goal. If its branch cannot be made, it is stuck."""
    await look_at_issues(services, project, [goal])
    try:
        await _make_branch(services, project, goal, settings)
    except TransientError:
        raise
    except HerdsmanError as error:
        if error.code is Code.UNAVAILABLE:  # Git or a remote has failed, and the worker tries again
            raise
        await services.store.run(_give_up, goal.id, error.message)
    else:
        await services.store.run(_send, services, goal.id, settings)


async def _make_branch(services: Services, project: Project, goal: Goal, settings: Settings) -> None:
    repository = services.workspaces.repository(project)
    async with services.locks.new_worktree(project):
        if not (goal.branch and goal.start):
            target, taken = await _target_of(repository, goal, settings), await repository.branches()
            goal.start = await _start_of(services, project, goal, target, settings)
            name = f"goal-{goal.id[1:]}-{slug(goal.title)}"
            goal.branch = first_free(name, lambda each: any(collide(each, other) for other in taken))
            await services.store.run(_note_branch, goal, target)
        if not await repository.head_of(goal.branch):
            own = await services.store.run(goal_state.branch_of, goal)
            last_head = own and own.head and await repository.resolve(own.head)  # someone has deleted it
            await repository.move_branch(goal.branch, last_head or goal.start, was=None)


async def _target_of(repository: Repository, goal: Goal, settings: Settings) -> str:
    if settings.integration.target or settings.integration.target_remote or await repository.head_of(goal.target):
        return await choose_target(repository, settings, goal.target)
    if renamed := await repository.new_name_of(goal.target, goal.created):
        return renamed
    message = f"It was given on the branch {goal.target}, which is gone. Bring that back, or add the goal again."
    raise HerdsmanError(Code.NOT_FOUND, message)


async def _start_of(services: Services, project: Project, goal: Goal, target: str, settings: Settings) -> str:
    """The commit that a goal starts from: its target, or the work of the goals before it that have yet to land."""
    repository = services.workspaces.repository(project)
    now = await read_branch(services, project, target, settings.integration.target_remote)
    earlier = await services.store.run(goal_state.unlanded_before, goal)
    heads = {each.id: head for each in earlier if each.branch and (head := await repository.head_of(each.branch))}
    if not heads:
        return now.head
    # The target comes in only for a goal that is done. A conflict with it is otherwise for those goals to mend.
    tip = now if set(goal.after).difference(heads) else Target(heads.pop(next(iter(heads))), {})
    for name, head in heads.items():
        baseline = await tip.baseline_for(repository, head)
        if await repository.contains(head, tip.head):
            tip = Target(head, tip.squashed)
        elif not await repository.contains(baseline, head):
            if (merge := await repository.merge(baseline, head)).conflicts:
                message = f"The goals that it builds on conflict in: {join_names(merge.conflicts)}."
                raise HerdsmanError(
                    Code.CONFLICT, f"{message} Land them first, and then run `herdsman edit {goal.id}`."
                )
            tip = Target(await repository.commit(merge.tree, [tip.head, head], f"Merge the goal {name}"), tip.squashed)
    return tip.head


def _note_branch(tx: Tx, seen: Goal, target: str) -> None:
    goal = tx.get_one(Goal, seen.id)
    goal.branch, goal.start, goal.target = seen.branch, seen.start, target


def _give_up(tx: Tx, goal_id: str, reason: str) -> None:
    if (goal := tx.get_one(Goal, goal_id)).state is GoalState.QUEUED:
        backlog.give_up(tx, goal, reason)


def _send(tx: Tx, services: Services, goal_id: str, settings: Settings) -> None:
    goal = tx.get_one(Goal, goal_id)
    project, shift = tx.get_one(Project, goal.project_id), goal_state.current_shift(tx, goal.project_id)
    if goal.state is not GoalState.QUEUED or goal.is_held or not shift:  # much may have happened meanwhile
        return
    manager, is_new = ensure_manager(tx, services.environments, project, shift), not goal_state.branch_of(tx, goal)
    if is_new:
        own = Assignment(
            project=project,
            goal=goal,
            is_goal_branch=True,
            state=AssignmentState.ACTIVE,
            delegator_id=manager.id,
            branch=goal.branch,
            target=goal.target,
            remote=settings.integration.target_remote,
            head=goal.start,
            task=goal.title,
            builds_on=goal.after,
            evidence=[],
        )
        tx.insert(own)
    if not goal_state.goals_of(tx, project.id, Goal.state == GoalState.RUNNING):
        _begin_afresh(tx, manager)
    if not any(message.is_hub_note and message.text == _HOW for message in mailbox.waiting(tx, manager)):
        mailbox.send(tx, project, Kind.NOTE, _HOW, delivery=Delivery.QUIET)
    attributes = {**goal.place, "target": goal.target, "branch": goal.branch or ""}
    attributes |= {"after": " ".join(goal.after)} if goal.after else {}
    backlog.send_to_manager(tx, goal, attributes, is_new=is_new)


def _begin_afresh(tx: Tx, manager: Session) -> None:
    """Give an idle Manager a new conversation if its own has grown long. The store has all that it needs to know."""
    used, size = manager.usage.context_used, manager.usage.context_size
    if used and size and used > _FULL_CONTEXT * size and not (manager.attached or open_turn(tx, manager)):
        run_state.drop_conversation(tx, manager)
        manager.usage.context_used = None
