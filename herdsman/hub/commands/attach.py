"""`attach`: the person opens a Lead's conversation in that harness's own terminal program."""

from herdsman.adapters.harness.catalog import entry_of
from herdsman.adapters.harness.interface import Program
from herdsman.adapters.harness.selection import BUILTIN
from herdsman.adapters.harness.terminal import terminal_command, terminal_variables
from herdsman.adapters.process.identity import identify
from herdsman.core.services import Services
from herdsman.core.sessions import lifecycle, terminal
from herdsman.core.sessions.lifecycle import check_not_in_terminal
from herdsman.core.sessions.status import session_row
from herdsman.core.sessions.terminal import mark_for
from herdsman.core.work.environment import port_variables
from herdsman.core.work.queries import require_under_way
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.hub.arguments import OnSession
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.resolve import NamedWork, check_on_this_machine, work_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import AttachedLead
from herdsman.model.api.tools import SessionRow
from herdsman.model.environment import HOME, MARK
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.schema import HarnessSettings, Settings
from herdsman.store.tables import Assignment, Session, TerminalCheckout
from herdsman.store.transaction import Tx


class Attach(NamedWork):
    pid: int
    posix_session: int
    path: str  # the person's PATH
    has_terminal: bool


class HandBack(OnSession):
    pid: int


@command()
async def attach(call: CommandContext, arguments: Attach) -> AttachedLead:
    """Pause a Lead, and return the command that opens its conversation in a terminal, once its process is gone."""
    services = call.services
    assignment = await work_named(call, arguments.branch)
    found = await services.store.run(lambda tx: require_under_way(tx.get_one(Assignment, assignment.id)))
    check_on_this_machine(found, f"Talk to it with `herdsman chat {assignment.branch}`.")
    await worktree_or_retire(services, assignment)
    settings, ports = (
        await services.config.current(assignment.project),
        await port_variables(services, services.workspaces.of(found)),
    )

    def check_out(tx: Tx) -> tuple[Session, AttachedLead]:
        lead = require_under_way(tx.get_one(Assignment, assignment.id))
        check_not_in_terminal(lead)
        program, words = _terminal_program(services, settings, lead, arguments.path)
        if not (arguments.has_terminal and (terminal_process := identify(arguments.pid))):
            advice = f"Run it in one, or use `herdsman say {lead.name} TEXT`."
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"`attach` needs a terminal, and has none. {advice}")
        checkout = terminal.check_out(tx, lead, terminal_process, arguments.posix_session)
        ours = {HOME: str(services.home.path), MARK: mark_for(services, checkout)}
        variables = terminal_variables(program) | ports | ours
        return lead, {**session_row(tx, lead), "command": words, "variables": variables}

    lead, answer = await services.store.run(check_out)
    await lifecycle.wait_until_stopped(services.store, lead)
    return answer


@command(action="attach")
async def hand_back(call: CommandContext, arguments: HandBack) -> SessionRow:
    """Return a Lead to the hub, after its terminal program has exited or failed to start."""
    checkout = await call.services.store.run(lambda tx: tx.get(TerminalCheckout, arguments.session))
    if not checkout or checkout.pid != arguments.pid:
        raise HerdsmanError(Code.CONFLICT, f"This process has not borrowed {arguments.session}. See `herdsman status`.")
    await terminal.take_back(call.services, checkout)
    return await call.services.store.run(lambda tx: session_row(tx, tx.get_one(Session, checkout.lead_id)))


def _terminal_program(services: Services, settings: Settings, lead: Session, path: str) -> tuple[Program, list[str]]:
    """Return the harness that has a Lead's conversation, and the command that resumes it in a terminal."""
    programs = services.environments.programs(lead, settings)
    harness, model = programs.choice(lead.role, *lead.program)
    recipe = settings.harnesses.get(harness, HarnessSettings()).terminal
    instead = f"Talk to it with `herdsman chat {lead.branch}`."
    if not (recipe or entry_of(harness).terminal_arguments):
        cure = "" if harness == BUILTIN else f" If it has one, give that as `terminal` under [harnesses.{harness}]."
        cause = f"{lead.name} runs on `{harness}`, for which Herdsman knows no terminal program."
        raise HerdsmanError(Code.UNSUPPORTED, f"{cause} {instead}{cure}")
    if not lead.conversation.id or lead.conversation.harness != harness:
        message = f"{lead.name} has no conversation in `{harness}` yet. Try again once it has begun a turn there."
        raise HerdsmanError(Code.CONFLICT, message)
    if not lead.conversation.resumable:
        cause = f"`{harness}` cannot resume a conversation, so {lead.name} would lose its own."
        raise HerdsmanError(Code.UNSUPPORTED, f"{cause} {instead}")
    program = programs.named(harness, model)
    return program, terminal_command(program, recipe, lead.conversation.id, path)
