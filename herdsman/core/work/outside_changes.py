"""Notices what changes outside a Lead's branch while it works: other refs, Git's settings, and the person's files.

The policy sees only the commands that a harness asks about, and only what their text shows. This sees every change,
but cannot tell the Lead's from the person's.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import anyio
from sqlalchemy import select

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.repository import Repository
from herdsman.core.goal_state import goals_of
from herdsman.core.services import Services
from herdsman.core.work.queries import worktree_of
from herdsman.model.errors import join_names
from herdsman.model.text import truncate, well_formed
from herdsman.store.tables import Assignment, Integration, Worktree
from herdsman.store.transaction import Tx

Snapshot = dict[str, str]  # the name of each thing, with a value that changes when it does

_PATIENCE_SECONDS = 10
_MOST_FILES = 1000
_NAME_LENGTH = 200
_BRANCH = "the branch "


async def note_shared_state(services: Services, assignment: Assignment) -> None:
    """Take a snapshot before a turn, unless there is one that no result has reported on yet."""
    if worktree_of(assignment).machine or await services.store.run(_snapshot_of, assignment) is not None:
        return
    if (snapshot := await _take_snapshot(services, assignment)) is not None:
        await services.store.run(_store, assignment, snapshot)


def forget_shared_state(assignments: Iterable[Assignment]) -> None:
    """Drop the snapshots of these assignments, so that each takes a new one at its next turn."""
    for worktree in (each.worktree for each in assignments if each.worktree):
        worktree.shared_state = None


async def changes_outside(services: Services, assignment: Assignment) -> list[str]:
    """Describe what has changed since the snapshot, apart from assigned branches and the queue's merges."""
    if (before := await services.store.run(_snapshot_of, assignment)) is None:
        return []
    if (after := await _take_snapshot(services, assignment)) is None:
        return ["What has changed outside the branch could not be measured."]
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    if not changed:
        return []
    assigned, merges = await services.store.run(_hubs_own_changes, assignment)
    repository, changes = services.workspaces.repository(assignment.project), []
    for name in changed:
        old, new = before.get(name), after.get(name)
        if not name.startswith(_BRANCH):
            changes.append(name)
        elif name.removeprefix(_BRANCH) in assigned:
            continue
        elif not (old and new):
            changes.append(f"{name} ({'deleted' if old else 'new'})")
        elif (unqueued := _before_merges(old, new, merges)) != old:
            last = (await repository.commits(old, unqueued))[-1:] or [f"back to {unqueued[:10]}"]
            changes.append(f"{name} (moved, not by the queue: {last[0]})")
    listed = join_names(truncate(change, _NAME_LENGTH) for change in changes)
    return [f"Changed outside the branch meanwhile, by this Lead, the person or another: {listed}"] if changes else []


def _before_merges(old: str, head: str, merges: dict[str, str]) -> str:
    """Step back from a head over the merges of the queue, but not past `old`."""
    seen = {old}
    while head not in seen and head in merges:
        seen.add(head)
        head = merges[head]
    return head


async def _take_snapshot(services: Services, assignment: Assignment) -> Snapshot | None:
    """Return None if Git fails or hangs, which must hold up no work."""
    repository = services.workspaces.repository(assignment.project)
    with suppress(GitError), anyio.move_on_after(_PATIENCE_SECONDS):
        snapshot = await _refs(repository) | await _settings(repository)
        primary, *linked = await repository.worktrees.entries()
        for entry in (primary, *(each for each in linked if each.branch == assignment.real_target)):
            if not (entry.bare or entry.prunable):
                snapshot[f"which branch {entry.path} is on"] = entry.branch or ""
                names = (await Checkout(entry.path).uncommitted())[:_MOST_FILES]
                snapshot |= await anyio.to_thread.run_sync(_files, [entry.path / name for name in names])
        return {well_formed(name): well_formed(value) for name, value in snapshot.items()}
    return None


async def _refs(repository: Repository) -> Snapshot:
    refs = await repository.refs("refs/")
    names = {"heads": _BRANCH, "tags": "the tag "}
    parts = ((*name.partition("/"), commit) for name, commit in refs.items())
    snapshot = {names[kind] + name: commit for kind, _, name, commit in parts if kind in names}
    if "stash" in refs:
        snapshot["the stash"] = _digest("\n".join(await repository.stashes()))
    return snapshot


async def _settings(repository: Repository) -> Snapshot:
    """Take the repository's settings, but those that pushes and submodules write. A value may be a secret."""
    settings = await repository.local_settings()
    routine = ("branch.", "submodule.", "lfs.", "extensions.", "core.repositoryformatversion")
    return {f"Git's setting {key}": _digest(value) for key, value in settings.items() if not key.startswith(routine)}


def _files(paths: Iterable[Path]) -> Snapshot:
    def fingerprint(path: Path) -> str:
        with suppress(OSError):
            return f"{(found := path.lstat()).st_size} {found.st_mtime_ns}"
        return "deleted"

    return {str(path): fingerprint(path) for path in paths}


def _digest(text: str) -> str:
    return hashlib.sha256(well_formed(text).encode()).hexdigest()[:8]


def _snapshot_of(tx: Tx, assignment: Assignment) -> Snapshot | None:
    return tx.get_one(Worktree, assignment.id).shared_state


def _store(tx: Tx, assignment: Assignment, snapshot: Snapshot) -> None:
    tx.get_one(Worktree, assignment.id).shared_state = snapshot


def _hubs_own_changes(tx: Tx, assignment: Assignment) -> tuple[set[str], dict[str, str]]:
    """The branches that Leads work on, and each commit of the queue with the head that it was made on."""
    of_project = Assignment.project_id == assignment.project_id
    assigned = set(tx.scalars(select(Assignment.branch).where(of_project))) - {assignment.target}
    assigned.update(
        goal.branch for goal in goals_of(tx, assignment.project_id) if goal.branch and goal.id != assignment.goal_id
    )
    merges = tx.execute(select(Integration.candidate, Integration.base).join(Assignment).where(of_project))
    return assigned, {commit: base for commit, base in merges if commit and base and commit != base}
