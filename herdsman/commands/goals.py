"""`run`: gives a Manager a goal."""

from pydantic import PositiveInt
from sqlalchemy import func, select

from herdsman.commands.issues import goal_from_issue
from herdsman.commands.progress import is_idle
from herdsman.commands.projects import Here, check_ready_for_work, find_project, register_project, require_location
from herdsman.commands.sessions import Newcomer, admit_newcomer, tell
from herdsman.delivery import mailbox
from herdsman.door.arguments import Text, Word
from herdsman.door.declarations import command
from herdsman.harness.choice import Programs
from herdsman.model.answers import Answer
from herdsman.model.clock import now
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.roles import Role
from herdsman.model.states import Lifecycle
from herdsman.policy.rulebook import read_rulebook
from herdsman.process.sandbox import find_bubblewrap
from herdsman.services import Services
from herdsman.sessions import budgets, lifecycle, suspension
from herdsman.sessions.rows import session_row
from herdsman.settings.options import RunOptions
from herdsman.store.tables import Event, Project, Session
from herdsman.store.transaction import Tx
from herdsman.work.plans import call_for_plan, withdraw_plan


class Run(Here):
    environment: dict[str, str]
    goal: Text | None = None  # with none, it comes back to work that is under way
    starts: bool = False  # a Manager, even with no goal
    harness: Word | None = None
    model: Word | None = None
    check: Text | None = None
    auto_merge: bool | None = None
    plan: bool | None = None
    issue: PositiveInt | None = None


def _lifts_a_guard(arguments: Run) -> bool:
    """As trusted settings can, so no agent may give itself these."""
    return bool(arguments.check or arguments.auto_merge or arguments.plan is False)


@command(also=lambda arguments: "trust" if _lifts_a_guard(arguments) else None)
async def run(services: Services, arguments: Run) -> Answer:
    location = await require_location(arguments.folder)
    rulebook = read_rulebook(services.home, location.root)
    settings = rulebook.check()
    if settings.sandbox:
        await find_bubblewrap(arguments.environment)
    goal = arguments.goal
    if arguments.issue:
        goal = await goal_from_issue(services, location, settings, arguments.environment, arguments.issue, goal)
    if goal or arguments.starts:
        await check_ready_for_work(services, location, settings, arguments.environment)
    programs = Programs(services.home, settings, arguments.environment)
    of_leads = Programs(
        services.home, settings, arguments.environment, elsewhere=services.uses_cluster(location, "lead")
    )
    given = RunOptions(**arguments.model_dump(include=set(RunOptions.model_fields)))
    warnings = [*rulebook.warnings(), *programs.warnings()]

    def give_goal(tx: Tx) -> Answer:
        since = tx.scalar(select(func.max(Event.seq))) or 0
        lifecycle.end_departed(tx)
        suspension.check_not_suspended(tx, project := find_project(tx, location))
        earlier = project.options if project else {}
        if goal:
            budgets.refuse(budgets.project_overrun(tx, project, settings.limits))
        if not (manager := mailbox.manager_of(tx, project) if project else None):
            if not (goal or arguments.starts):
                message = f'{location.root} has no Manager to come back to. Start one with `herdsman run "GOAL"`.'
                raise HerdsmanError(Code.NOT_FOUND, message)
            programs.choose(Role.MANAGER, given.harness, given.model)
            newcomer = Newcomer(folder=location.root, environment=arguments.environment, role=Role.MANAGER)
            manager = admit_newcomer(tx, services, newcomer, location)
        project = register_project(tx, location)
        afresh = bool(goal) and is_idle(tx, project, manager, settings.limits)
        _take_options(tx, project, manager, given, programs, afresh=afresh)
        # This refuses now what would fail at the first delegation.
        of_leads.choose(Role.LEAD, *RunOptions(**project.options).program(None, None))
        if manager.lifecycle is Lifecycle.PAUSED:  # it had failed, and this shell may hold the cure, such as a key
            services.environments.remember(manager, arguments.environment)
            lifecycle.resume(tx, manager)
        if goal and not _is_queued(tx, manager, goal):
            _give(tx, project, manager, goal)
        begun = {"began": now(), "since": since, "warnings": warnings, "options": project.options}
        lapsed = {name: value for name, value in earlier.items() if name not in project.options}
        return {"manager": session_row(tx, manager), "lapsed": lapsed, **begun}

    return await services.store.run(give_goal)


def _give(tx: Tx, project: Project, manager: Session, goal: str) -> None:
    withdraw_plan(tx, project, "The person has given another goal.")
    if RunOptions(**project.options).plan:
        call_for_plan(tx, manager)
    tell(tx, manager, goal)


def _is_queued(tx: Tx, manager: Session, goal: str) -> bool:
    """Typing the same command again, after a failure or a Ctrl-C, must not double the work."""
    return any(each.kind is Kind.OPERATOR and each.text == goal for each in mailbox.undelivered(tx, manager))


def _take_options(
    tx: Tx, project: Project, manager: Session, given: RunOptions, programs: Programs, *, afresh: bool
) -> None:
    """A goal that joins work under way keeps that work's options, but for those that it gives."""
    earlier = RunOptions(**project.options)
    # A goal that answers a plan which is not approved must not start Leads.
    kept = RunOptions(plan=None if project.plan_approved else earlier.plan or None) if afresh else earlier
    options = kept.updated(given)
    project.options, program = options.model_dump(exclude_none=True), options.program(None, None)
    if not manager.attached and (given.harness or given.model or program != earlier.program(None, None)):
        wanted = programs.choose(Role.MANAGER, *program)
        if (wanted.name, wanted.model) != programs.choice(Role.MANAGER, *manager.program):
            manager.awaited_account = None
            lifecycle.revoke_launch(tx, manager)
        lifecycle.ask_for_program(manager, *program)
