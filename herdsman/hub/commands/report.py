"""`report` and `why`: what has happened in a project, and what is behind a line or a commit."""

import re
from pathlib import Path

from pydantic import Field

from herdsman.adapters.git.history import Commit, History, Line
from herdsman.core.goals.report import make_report
from herdsman.core.goals.rows import goal_row
from herdsman.core.goals.why import story_of, work_behind
from herdsman.core.projects import register_project
from herdsman.core.work.queries import find_project
from herdsman.hub.arguments import InFolder, Text
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import require_location
from herdsman.hub.declare import command
from herdsman.model.api.commands import Origin, Report
from herdsman.model.clock import LATEST_MOMENT
from herdsman.store.tables import Assignment, Goal
from herdsman.store.transaction import Tx

_FILE_AND_LINE = re.compile(r"(.+):([0-9]{1,9})", re.DOTALL)


class Since(InFolder):
    since: float | None = Field(None, ge=0, le=LATEST_MOMENT)


class Why(InFolder):
    subject: Text = Field(max_length=5000, pattern=r"^[^\x00]*$")


@command(action="status")
async def report(call: CommandContext, arguments: Since) -> Report:
    """Tell what has happened in a project since a time, by default in its last shift and since, and what waits."""
    project = await call.services.store.run(register_project, await require_location(call.require_folder()))
    return await make_report(call.services, project, arguments.since)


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
