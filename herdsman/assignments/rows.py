"""Assignments, as tools and commands show them."""

from contextlib import suppress

import anyio

from herdsman.assignments.lookup import live_assignments
from herdsman.assignments.targets import last_merge
from herdsman.git.command import GitError
from herdsman.model.returns import AssignmentRow
from herdsman.model.states import WorktreeState
from herdsman.services import Services
from herdsman.store.tables import Assignment, Project
from herdsman.store.transaction import Tx

_PATIENCE_SECONDS = 3


def assignment_row(assignment: Assignment) -> AssignmentRow:
    worktree = assignment.worktree
    return {
        "branch": assignment.branch,
        "project": str(assignment.project.root),
        "state": assignment.state,
        "task": assignment.task,
        "session": assignment.lead_id,
        "worktree": str(worktree.path) if worktree and worktree.state is not WorktreeState.CUTTING else None,
        "target": assignment.target,
        "head": assignment.head,
        "merged": assignment.merged,
    }


async def refresh_heads(services: Services, project: Project) -> None:
    """Bring `head` and `merged` up to date, merges by hand included. If Git fails or hangs, the old ones stay."""
    repository = services.repository(project)
    started = (Assignment.project_id == project.id, Assignment.lead_id.is_not(None))
    if not (assignments := await services.store.run(live_assignments, *started)):
        return
    with suppress(GitError), anyio.move_on_after(_PATIENCE_SECONDS):
        heads = await repository.branches()
        targets = {assignment.target for assignment in assignments} & heads.keys()
        contained = {target: await repository.branches(merged_into=heads[target]) for target in targets}

        def update(tx: Tx) -> None:
            for assignment in live_assignments(tx, *started):
                if assignment.worktree and (head := heads.get(assignment.branch)):
                    last = last_merge(tx, assignment)
                    by_history = contained.get(assignment.target, {}).get(assignment.branch) == head
                    by_the_queue = last is not None and last.head == head
                    assignment.head = head
                    assignment.merged = by_the_queue or (by_history and head != assignment.worktree.start)

        await services.store.run(update)
