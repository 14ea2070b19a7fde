"""`report` and `why`: what has happened in a project or to a goal, and what is behind a line or a commit."""

import re
from pathlib import Path

from pydantic import Field

from herdsman.adapters.git.history import Commit, History, Line
from herdsman.core.goal_state import find_goal
from herdsman.core.goals.report import charges_since, details_of, make_report
from herdsman.core.goals.rows import goal_row
from herdsman.core.goals.why import story_of, work_behind
from herdsman.core.work.queries import find_project
from herdsman.hub.arguments import InFolder, Text, Word
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import require_location, require_project
from herdsman.hub.declare import command
from herdsman.model.api.commands import ChargeList, GoalDetails, Origin, Report
from herdsman.model.clock import LATEST_MOMENT
from herdsman.model.validation import StrictModel
from herdsman.store.tables import Assignment, Goal
from herdsman.store.transaction import Tx

_FILE_AND_LINE = re.compile(r"(.+):([0-9]{1,9})", re.DOTALL)


class Since(InFolder):
    since: float | None = Field(None, ge=0, le=LATEST_MOMENT)


class OnGoal(StrictModel):
    goal: Word


class Why(InFolder):
    subject: Text = Field(max_length=5000, pattern=r"^[^\x00]*$")


@command(action="status")
async def report(call: CommandContext, arguments: Since) -> Report:
    """Tell what has happened in a project since a time, by default in its last shift and since, and what waits."""
    return await make_report(call.services, await require_project(call), arguments.since)


@command(action="status")
async def charges(call: CommandContext, arguments: Since) -> ChargeList:
    """List what each turn in a project has cost since a time."""
    return {"charges": await call.services.store.run(charges_since, await require_project(call), arguments.since or 0)}


@command(name="goal", action="status")
async def show_goal(call: CommandContext, arguments: OnGoal) -> GoalDetails:
    """Tell all of one goal: its row in the report, its tasks, its checks, and who worked on it when."""
    return await details_of(call.services, await call.services.store.run(find_goal, None, arguments.goal))


@command(action="status")
async def why(call: CommandContext, arguments: Why) -> Origin:
    """Find the goal, the task and the report behind a commit, or behind FILE:LINE as that is in the folder."""
    services, location = call.services, await require_location(folder := call.require_folder())
    commit, line = await _commit_named(folder, arguments.subject)
    origin: Origin = {
        "commit": commit.id,
        "author": commit.author,
        "time": commit.time,
        "message": commit.message,
        "goal": None,
        "branch": None,
        "task": None,
        "report": None,
    }

    def tell(tx: Tx, work: Assignment) -> Origin:
        (branch, task, its_report), goal = story_of(tx, work), work.goal_id and tx.get_one(Goal, work.goal_id)
        return {
            **origin,
            "goal": goal_row(tx, goal) if goal else None,
            "branch": branch,
            "task": task,
            "report": its_report,
        }

    project = await services.store.run(find_project, location)
    if project and (work := await work_behind(services, project, commit.id, line)):
        # A revert has no task and no report, and its subject says it all.
        return {**origin, "branch": work.branch} if work.reverts else await services.store.run(tell, work)
    if merge := await History(folder).merge_behind(commit):
        return {**origin, "branch": merge.branch, "merge": merge.message}
    return origin


async def _commit_named(folder: Path, subject: str) -> tuple[Commit, Line | None]:
    history = History(folder)
    line = await history.line(found[1], int(found[2])) if (found := _FILE_AND_LINE.fullmatch(subject)) else None
    return await history.commit(line.commit if line else subject), line
