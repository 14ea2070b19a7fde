"""`role` and `takeover`: the person moves a session in the hierarchy."""

from herdsman.core.projects import register_project
from herdsman.core.services import Services
from herdsman.core.sessions import lifecycle
from herdsman.core.sessions.hierarchy import tell_supervisor
from herdsman.core.sessions.lifecycle import announce_role, change_role, check_not_in_terminal
from herdsman.core.sessions.status import session_row
from herdsman.core.work.queries import require_under_way, worktree_of
from herdsman.core.work.retirement import release
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import locate_for
from herdsman.hub.commands.resolve import NamedSession, NamedWork, check_on_this_machine, session_named, work_named
from herdsman.hub.commands.sessions import OwnRole, unended_session
from herdsman.hub.declare import command
from herdsman.model.api.commands import TakenOver
from herdsman.model.api.tools import SessionRow
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import StatusOutcome
from herdsman.model.roles import Role
from herdsman.settings.schema import Settings
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx


class ChangeRole(NamedSession):
    role: OwnRole


@command()
async def role(call: CommandContext, arguments: ChangeRole) -> SessionRow:
    """Give one of the person's own sessions another role."""
    services = call.services
    found = await services.store.run(_own_session, (await session_named(call, arguments.session)).id)
    location = await locate_for(arguments.role, found.folder)
    settings = await services.config.last_valid(location.root if location else None)
    earlier = await services.config.last_valid(found.project)

    def change(tx: Tx) -> SessionRow:
        lifecycle.end_exited(tx)  # a departed session may hold the Manager's seat
        session = _own_session(tx, found.id)
        if session.role is not arguments.role:
            _keep_program(services, session, earlier)
            change_role(tx, session, arguments.role, register_project(tx, location) if location else None, settings)
            if session.project and session.role is Role.MANAGER:
                lifecycle.let_flags_lapse(tx, session.project)
        return session_row(tx, session)

    return await services.store.run(change)


@command()
async def takeover(call: CommandContext, arguments: NamedWork) -> TakenOver:
    """Make an assigned Lead and its worktree the person's own."""
    named = await work_named(call, arguments.branch)
    settings = await call.services.config.last_valid(named.project)

    def take(tx: Tx) -> TakenOver:
        assignment = tx.get_one(Assignment, named.id)
        lead = require_under_way(assignment)
        check_not_in_terminal(lead)
        check_on_this_machine(lead, f"Run `herdsman stop {lead.id}`, and `git switch {assignment.branch}` here.")
        news = f"The person has taken over {assignment.branch}, with its Lead and its worktree."
        tell_supervisor(tx, lead, StatusOutcome.ENDED, f"{news} No result will come: leave that work to them.")
        release(tx, assignment)
        lifecycle.forget_task(lead)
        announce_role(tx, lead, settings)
        return {**session_row(tx, lead), "prepared": worktree_of(assignment).prepared}

    return await call.services.store.run(take)


def _keep_program(services: Services, session: Session, settings: Settings) -> None:
    """Pin a session's harness. The new role's settings may name another, which would lose the conversation."""
    if not session.attached:
        programs = services.environments.programs(session, settings)
        harness, model = session.program
        lifecycle.ask_for_program(
            session, *programs.choice(session.role, session.conversation.harness or harness, model)
        )


def _own_session(tx: Tx, session_id: str) -> Session:
    """Return a session that is the person's own. Raise for an Agent or an assigned Lead."""
    session = unended_session(tx, session_id)
    if session.is_agent:
        raise HerdsmanError(Code.CONFLICT, f"{session.name} is an Agent, which keeps its role. Use `herdsman start`.")
    if session.assignment:
        advice = f"Make it your own first, with `herdsman takeover {session.assignment.branch}`."
        raise HerdsmanError(Code.CONFLICT, f"{session.name} is an assigned Lead. {advice}")
    return session
