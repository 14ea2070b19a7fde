"""What Git shows of a Lead's work, whatever the Lead says of it."""

from dataclasses import dataclass

from herdsman.assignments.lookup import live_assignments
from herdsman.assignments.targets import Target, read_target
from herdsman.git.command import GitError
from herdsman.git.repository import Repository
from herdsman.model.errors import HerdsmanError, listing
from herdsman.model.messages import MEASURED
from herdsman.model.text import beginning, counted, well_formed
from herdsman.services import Services
from herdsman.store.tables import Assignment

_MOST_COMMITS = 20
_MOST_FILES = 50
_LINE_LENGTH = 120


@dataclass(frozen=True)
class Findings:
    head: str | None
    text: str
    is_ahead: bool  # it has commits that the target lacks


async def measure(services: Services, assignment: Assignment, unsaved: str | None) -> Findings:
    """Never fails: a result goes out even when Git cannot be asked."""
    if unsaved:
        return Findings(None, f"{MEASURED}\nNothing could be measured. {unsaved}", is_ahead=False)
    head, is_ahead, lines = None, False, [f"The branch {assignment.branch} is gone."]
    try:
        if head := await services.repository(assignment.project).head_of(assignment.branch):
            lines, is_ahead = await _describe(services, assignment, head)
    except HerdsmanError as error:
        lines = [f"Nothing could be measured. {error.message}"]
    return Findings(head, well_formed("\n".join([MEASURED, *lines])), is_ahead)


async def _describe(services: Services, assignment: Assignment, head: str) -> tuple[list[str], bool]:
    repository = services.repository(assignment.project)
    workspace = services.worktree(assignment)
    target = await read_target(services, assignment)
    baseline = await target.baseline_for(repository, head)
    commits = await repository.commits(baseline, head)
    lines = [
        f"{counted(len(commits), 'commit')} ahead of {assignment.upstream}",
        *(f"  {beginning(commit, _LINE_LENGTH)}" for commit in commits[-_MOST_COMMITS:]),
        f"Changed files: {listing(await repository.changed_paths(baseline, head), _MOST_FILES)}",
        f"Uncommitted files: {listing(await workspace.uncommitted(), _MOST_FILES)}",
    ]
    if (current := await workspace.branch()) != assignment.branch:
        lines.append(f"The worktree has left {assignment.branch}, and is on {current or 'a detached head'}.")
    if not commits:
        return lines, False

    if conflicts := (await repository.merge(baseline, head)).conflicts:
        lines.append(f"Conflicts with {assignment.upstream} in: {listing(conflicts)}")
    else:
        lines.append(f"Merges cleanly into {assignment.upstream}, as that is now ({target.head[:10]}).")
    for branch, other_head in (await _rivals(services, assignment, target.head)).items():
        if conflicts := await _conflicts_between(repository, target, head, other_head):
            lines.append(f"Conflicts with the live branch {branch} in: {listing(conflicts)}")
    return [*lines, f"To review: git diff {baseline[:10]}...{head[:10]}"], True


async def _conflicts_between(repository: Repository, target: Target, one: str, other: str) -> list[str]:
    """One that holds newer commits of the target is not to blame for the files that those changed."""
    try:
        conflicts = (await repository.merge(other, one)).conflicts
        for head, rival in ((one, other), (other, one)):
            if conflicts and (inherited := set(await repository.changed_paths(head, target.head))):
                own = await repository.changed_paths(await target.baseline_for(repository, rival), rival)
                conflicts = [path for path in conflicts if path in own or path not in inherited]
    except GitError:  # they have no history in common
        return []
    return conflicts


async def _rivals(services: Services, assignment: Assignment, target_head: str) -> dict[str, str]:
    """The heads of the other live branches that have work still to merge into the same target."""
    repository = services.repository(assignment.project)
    heads, merged = await repository.branches(), await repository.branches(merged_into=target_head)
    others = await services.store.run(
        live_assignments,
        Assignment.project_id == assignment.project_id,
        Assignment.target == assignment.target,
        Assignment.id != assignment.id,
    )
    return {
        other.branch: head
        for other in others
        if (head := heads.get(other.branch))
        and other.branch not in merged
        and not (other.merged and other.head == head)
    }
