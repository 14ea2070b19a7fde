"""Reads a branch file by file, for a review, and remembers which of its heads the person has seen."""

from typing import Annotated

from pydantic import Field

from herdsman.core.integration.proof.prover import split_tests
from herdsman.core.messaging import mailbox
from herdsman.core.work.changes import span_of
from herdsman.hub.arguments import InFolder, Text
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.inspection import head_to_show, uncommitted_in, unjoined_work
from herdsman.hub.commands.projects import require_project
from herdsman.hub.commands.resolve import NamedWork, work_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import ChangedFiles, FilePatch, Seen
from herdsman.model.states import Lifecycle
from herdsman.store.tables import Assignment
from herdsman.store.transaction import Tx

CommitId = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]


class Review(NamedWork):
    head: CommitId | None = None  # default: the branch's
    since: CommitId | None = None  # an earlier head, to compare with in place of the target


class OneFile(InFolder):
    base: CommitId
    head: CommitId
    paths: list[Text] = Field(min_length=1, max_length=2)  # both names of a file that was renamed


class Look(NamedWork):
    head: CommitId


@command(action="status")
async def changed_files(call: CommandContext, arguments: Review) -> ChangedFiles:
    """List the files that a branch changes, the tests first."""
    services, work = call.services, await work_named(call, arguments.branch)
    repository, latest = services.workspaces.repository(work.project), await head_to_show(services, work)
    span = await span_of(services, work, head := arguments.head or latest)
    files = await repository.changed_files(span.base, head)
    if arguments.since:  # less what the branch has only taken in from the target
        own = {*(each.path for each in files), *await repository.changed_paths(span.base, arguments.since)}
        files = [each for each in await repository.changed_files(arguments.since, head) if each.path in own]
    settings = (await services.config.last_valid(work.project)).integration
    tests = {path for paths in split_tests(settings, (each.path for each in files)) for path in paths}
    return {
        "branch": work.branch,
        "goal": work.goal_id,
        "title": work.goal.title if work.goal and work.is_goal_branch else work.task,
        "target": work.target,
        "base": arguments.since or span.base,
        "head": head,
        "latest": latest,
        "seen": next((each for each in reversed(work.seen_heads) if each != head), None),
        "merged": span.is_merged and bool(files),
        "files": [
            {
                "path": each.path,
                "old_path": each.old_path,
                "added": each.added,
                "removed": each.removed,
                "is_test": each.path in tests,
            }
            for each in sorted(files, key=lambda each: each.path not in tests)
        ],
        "uncommitted": await uncommitted_in(services, work),
        "unjoined": await services.store.run(unjoined_work, work),
        "session": await services.store.run(_session_at_work_on, work.id),
    }


@command(action="status")
async def file_patch(call: CommandContext, arguments: OneFile) -> FilePatch:
    """Return the diff of one file, with all of its unchanged lines as context."""
    repository = call.services.workspaces.repository(await require_project(call))
    return {"patch": await repository.patch(arguments.base, arguments.head, *arguments.paths, whole_files=True)}


@command(action="status")
async def mark_seen(call: CommandContext, arguments: Look) -> Seen:
    """Note that the person has looked at a head, so that `changed_files` can name it once the branch has moved on."""
    work_id = (await work_named(call, arguments.branch)).id

    def note(tx: Tx) -> Seen:
        if arguments.head not in (work := tx.get_one(Assignment, work_id)).seen_heads:
            work.seen_heads = [*work.seen_heads[-1:], arguments.head]
        return {"heads": work.seen_heads}

    return await call.services.store.run(note)


def _session_at_work_on(tx: Tx, work_id: str) -> str | None:
    """The session that can still change a branch: its Lead, or the Manager for a goal's own."""
    work = tx.get_one(Assignment, work_id)
    if work.dropped or (work.goal and work.goal.in_backlog and work.goal.state.is_final):
        return None
    session = mailbox.manager_of(tx, work.project) if work.is_goal_branch else work.lead
    return session.id if session and session.lifecycle is not Lifecycle.ENDED else None
