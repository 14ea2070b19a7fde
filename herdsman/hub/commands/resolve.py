"""Finds the session or the work that the person names by an ID, a name or a branch."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.location import locate
from herdsman.core import goal_state
from herdsman.core.services import Services
from herdsman.core.sessions.queries import find_session, unended_sessions, unknown_session_error
from herdsman.core.work.queries import live_assignments
from herdsman.hub.arguments import InFolder, Word
from herdsman.hub.call import CommandContext
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.states import AssignmentState, Lifecycle
from herdsman.store.tables import Assignment, Goal, Session
from herdsman.store.transaction import Tx


class NamedSession(InFolder):
    session: Word


class NamedWork(InFolder):
    branch: Word


async def session_named(call: CommandContext, handle: str) -> Session:
    """Find a session. An ID or a live session's name comes before a branch."""
    session, works = await call.services.store.run(_candidates, handle)
    if session and session.id == handle:
        return session
    if session and session.lifecycle is not Lifecycle.ENDED:
        await _check_unambiguous(session, works, call.folder)
        return session
    if work := await _work_in(works, call.folder) or _only_work(works):
        return await lead_of(call.services, work)
    return session or await call.services.store.run(_raise_unknown_session, handle)


async def waiting_work_named(call: CommandContext, handle: str) -> Assignment | None:
    """Find work that has no Lead yet, unless a live session has that name."""
    session, works = await call.services.store.run(_candidates, handle)
    if (session and session.lifecycle is not Lifecycle.ENDED) or not works:
        return None
    work = await _work_in(works, call.folder) or _only_work(works)
    return work if work and work.state is AssignmentState.WAITING else None


async def work_or_session_named(call: CommandContext, handle: str) -> Assignment | Session:
    """Find work or a session. A branch of this project comes first, and an assigned Lead stands for its work.

    A goal's ID stands for its own branch.
    """
    if work := await _work_in((await call.services.store.run(_candidates, handle))[1], call.folder):
        return work
    try:
        session = await session_named(call, handle)
    except HerdsmanError as error:
        if error.code is not Code.NOT_FOUND:
            raise
        return await call.services.store.run(_branch_of_goal, handle)
    if not session.assignment:
        return session
    return await call.services.store.run(Tx.get_one, Assignment, session.assignment.id)


async def work_named(call: CommandContext, handle: str) -> Assignment:
    if isinstance(found := await work_or_session_named(call, handle), Assignment):
        return found
    advice = f"Name its Lead's, {found.branch}." if found.branch else "`herdsman status` shows who has one."
    raise HerdsmanError(Code.CONFLICT, f"{found.name} has no assigned branch. {advice}")


async def lead_of(services: Services, work: Assignment) -> Session:
    if work.lead_id:
        return await services.store.run(Tx.get_one, Session, work.lead_id)
    if work.is_goal_branch:
        raise HerdsmanError(
            Code.CONFLICT, f"{work.goal_id} is a goal, and has no Lead. Use `herdsman edit {work.goal_id}`."
        )
    state = "is over, and has no Lead" if work.state is AssignmentState.RETIRED else "has no Lead yet"
    raise HerdsmanError(Code.CONFLICT, f"The work on {work.branch} {state}. See `herdsman status`.")


async def root_of(folder: Path | None) -> Path | None:
    """Return the root of a folder's project, or None if there is none or Git fails."""
    with suppress(GitError):  # the person must be able to look and to stop when nothing else works
        if folder and (location := await locate(folder)):
            return location.root
    return None


def check_on_this_machine(lead: Session, instead: str) -> None:
    if lead.machine:
        raise HerdsmanError(Code.UNSUPPORTED, f"{lead.name} works on a machine of the cluster, and not here. {instead}")


def _candidates(tx: Tx, handle: str) -> tuple[Session | None, list[Assignment]]:
    """Return the session of that name, and each project's newest work on that branch."""
    works = tx.scalars(select(Assignment).where(Assignment.branch == handle).order_by(Assignment.id))
    return find_session(tx, handle), list({work.project_id: work for work in works}.values())


async def _work_in(works: list[Assignment], folder: Path | None) -> Assignment | None:
    root = await root_of(folder) if works else None
    return next((work for work in works if work.project.root == root), None)


async def _check_unambiguous(session: Session, works: list[Assignment], folder: Path | None) -> None:
    """Raise if a name is both another project's session and a branch of this project.

    Sessions' names are unique in the hub, so that branch's Lead had to take another.
    """
    others = [work for work in works if work.project_id != session.project_id and not work.retired]
    if session.project and (work := await _work_in(others, folder)):
        choices = f"{session.id} of {session.project.root}, and the branch of {work.lead_id or 'waiting work'} here"
        raise HerdsmanError(Code.CONFLICT, f"`{session.name}` is both the session {choices}. Give an ID.")


def _branch_of_goal(tx: Tx, handle: str) -> Assignment:
    if not (goal := tx.get(Goal, handle)):
        return _raise_unknown_work(tx, handle)
    if own := goal_state.branch_of(tx, goal):
        return own
    cause = "has not started" if goal.in_backlog else "merges branch by branch"
    raise HerdsmanError(Code.CONFLICT, f"{goal.id} {cause}, and has no branch of its own. See `herdsman goals --all`.")


def _only_work(works: list[Assignment]) -> Assignment | None:
    works = [work for work in works if work.state is not AssignmentState.RETIRED] or works
    if len(works) > 1:
        roots = join_names(str(work.project.root) for work in works)
        raise HerdsmanError(Code.CONFLICT, f"`{works[0].branch}` is a branch of {roots}. Type this in one of them.")
    return works[0] if works else None


def _raise_unknown_session(tx: Tx, handle: str) -> Session:
    raise unknown_session_error(handle, unended_sessions(tx))


def _raise_unknown_work(tx: Tx, handle: str) -> Assignment:
    known = join_names(each.branch for each in live_assignments(tx))
    raise HerdsmanError(Code.NOT_FOUND, f"There is no goal, branch or session `{handle}`. The branches are: {known}.")
