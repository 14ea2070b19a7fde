"""`pause` and `resume`, for a project or for everything, and `resume` for one session."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select, true

from herdsman.adapters.git.location import Location
from herdsman.core.messaging import mailbox
from herdsman.core.projects import register_project
from herdsman.core.runner import admission
from herdsman.core.sessions import budgets, lifecycle, parking, run_state, status
from herdsman.core.sessions.budgets import reset_give_ups
from herdsman.core.sessions.hierarchy import tell_supervisor
from herdsman.core.sessions.queries import last_turn, unended_sessions
from herdsman.core.sessions.status import session_row
from herdsman.core.work.lead_slots import queue_if_full
from herdsman.core.work.queries import worktree_of
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.hub.arguments import InFolder, Text
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import locate_scope
from herdsman.hub.commands.resolve import NamedWork, lead_of, work_or_session_named
from herdsman.hub.commands.sessions import unended_session
from herdsman.hub.declare import command
from herdsman.model.api.commands import Paused, Resumed, ResumedSession, StillPaused
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Delivery, StatusOutcome
from herdsman.model.states import Lifecycle, PauseCause, TurnOutcome, WorktreeState
from herdsman.settings.schema import Limits
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Assignment, Project, Session
from herdsman.store.transaction import Tx


class ResumeOne(NamedWork):
    text: Text | None = None


@command()
async def pause(call: CommandContext, arguments: InFolder) -> Paused:
    """Pause a project, or everything. Return once the processes are gone, and no branch is being checked or merged."""
    services = call.services
    location = await locate_scope(call.folder)

    def halt(tx: Tx) -> tuple[Sequence[Project], list[Session]]:
        projects = _set_suspended(tx, location, suspended=True)
        launched = unended_sessions(tx, _sessions_in(tx, location), Session.launched.is_(True))
        # An idle session that cannot resume keeps its process, which alone has its conversation.
        running = [
            session for session in launched if session.conversation.resumable or not parking.can_be_parked(tx, session)
        ]
        for session in running:
            run_state.revoke_launch(tx, session)
        return projects, running

    projects, running = await services.store.run(halt)
    for session in running:
        await lifecycle.wait_until_stopped(services.store, session)
    for project in projects:
        await services.locks.merge(project).acquire()
        services.locks.merge(project).release()
    return {"project": str(location.root) if location else None, "stopped": [session.name for session in running]}


@command()
async def resume(call: CommandContext, arguments: InFolder) -> Resumed:
    """Lift a pause, and restart what stopped at a failure, a budget or a usage limit, which may be cured by now."""
    services = call.services
    location = await locate_scope(call.folder)
    projects = await services.store.run(lambda tx: tx.scalars(select(Project)).all())
    limits: dict[str | None, Limits] = {each.id: (await services.config.last_valid(each)).limits for each in projects}
    warnings = (await services.config.read(location.root if location else None)).warnings()

    def lift(tx: Tx) -> Resumed:
        reset_give_ups(tx, within := _sessions_in(tx, location))
        restarted: list[str] = []
        left: list[StillPaused] = []
        for session in unended_sessions(tx, within, Session.pause_cause.in_([PauseCause.FAILED, PauseCause.BUDGET])):
            its_limits = limits.get(session.project_id, Limits())
            if why_not := _reason_to_stay_paused(tx, session, its_limits):
                left.append({"name": session.name, "reason": why_not})
            else:
                _restart(tx, session)
                queue_if_full(tx, session, its_limits)
                restarted.append(session.name)
        for account in {each.awaited_account for each in unended_sessions(tx, within) if each.awaited_account}:
            admission.reopen(tx, account)
        _set_suspended(tx, location, suspended=False)
        return {
            "project": str(location.root) if location else None,
            "restarted": restarted,
            "left": left,
            "warnings": warnings,
        }

    return await services.store.run(lift)


@command(action="resume")
async def resume_one(call: CommandContext, arguments: ResumeOne) -> ResumedSession:
    """Resume one session, whoever paused it. If its turn was cut short, tell it to go on."""
    services = call.services
    found = await work_or_session_named(call, arguments.branch)
    paused = await lead_of(services, found) if isinstance(found, Assignment) else found
    if isinstance(found, Assignment) and paused.lifecycle is Lifecycle.PAUSED:
        await worktree_or_retire(services, found, saved=False)
    limits = (await services.config.last_valid(paused.project)).limits

    def lift(tx: Tx) -> ResumedSession:
        session = unended_session(tx, paused.id)
        status.check_not_suspended(tx, session.project)
        if was_paused := session.lifecycle is Lifecycle.PAUSED:
            if why_not := _reason_to_stay_paused(tx, session, limits):
                raise HerdsmanError(Code.CONFLICT, f"{session.name} stays paused. {why_not}")
            reset_give_ups(tx, Session.id == session.id)
            _restart(tx, session)
        if arguments.text or _was_cut_short(tx, session):
            lifecycle.send_from_person(tx, session, arguments.text or "Carry on where you left off.")
        if was_paused:
            queue_if_full(tx, session, limits)
        return {**session_row(tx, session), "resumed": was_paused, "has_work": mailbox.has_work(tx, session)}

    return await services.store.run(lift)


def _restart(tx: Tx, session: Session) -> None:
    lifecycle.resume(tx, session)
    tell_supervisor(tx, session, StatusOutcome.RESUMED, f"The person has resumed {session.name}.", Delivery.QUIET)


def _was_cut_short(tx: Tx, session: Session) -> bool:
    turn = last_turn(tx, session)
    return bool(turn and turn.outcome is TurnOutcome.CUT) and not mailbox.has_work(tx, session)


def _reason_to_stay_paused(tx: Tx, session: Session, limits: Limits) -> str | None:
    if session.assignment and worktree_of(session.assignment).state is WorktreeState.REMOVING:
        return "Its worktree is being removed."
    if session.pause_cause is PauseCause.FAILED and status.is_suspended(tx, session.project):
        return "It had failed before the pause. Run this again to restart it too."
    return budgets.overrun(tx, session, limits)


def _sessions_in(tx: Tx, location: Location | None) -> ColumnElement[bool]:
    return Session.project_id == register_project(tx, location).id if location else true()


def _set_suspended(tx: Tx, location: Location | None, *, suspended: bool) -> Sequence[Project]:
    """Store the suspension or its end, and wake every worker that it affects."""
    projects = [register_project(tx, location)] if location else tx.scalars(select(Project)).all()
    if not location:
        status.set_hub_suspended(tx, suspended=suspended)
    for project in projects:
        project.suspended = suspended
        tx.wake(Topic.WAITING_WORK, project.id)
        tx.wake(Topic.MERGES, project.id)
    for session in unended_sessions(tx, _sessions_in(tx, location), ~Session.attached):
        tx.wake(Topic.MAIL, session.id)
    tx.wake(Topic.PROCESS_SLOTS, EVERYONE)
    tx.record(projects[0] if location else None, {"type": "work.paused" if suspended else "work.resumed"})
    return projects
