"""Starts the reviewer of a request: read-only, in a worktree of its own at exactly that head."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from herdsman.assignments.targets import read_target
from herdsman.cluster.wire import MachineAwayError
from herdsman.delivery import mailbox
from herdsman.integration.lead_reports import reports_before
from herdsman.model.definitions import Definition
from herdsman.model.messages import Kind
from herdsman.model.names import name_from, review_folder
from herdsman.model.roles import Role
from herdsman.model.states import UNPLACED, IntegrationState
from herdsman.model.text import ending
from herdsman.model.toolset import Ability
from herdsman.services import Services
from herdsman.sessions import lifecycle
from herdsman.sessions.definitions import definitions_for, program_for
from herdsman.store.tables import Integration, Message, Review, Session
from herdsman.store.transaction import Tx

_DEFINITION = "reviewer"
_QUOTED_LENGTH = 16_000


async def clear_away(services: Services, request: Integration, reviewer: Session | None) -> None:
    """Its worktree. On a machine that is away, that stays."""
    machine = services.fleet.find(reviewer.machine) if reviewer and reviewer.machine else None
    with suppress(MachineAwayError):
        await services.scratch(request.assignment.project, review_folder(request.id), machine).discard()


async def start_reviewer(services: Services, request: Integration) -> None:
    work = request.assignment
    author = await services.store.run(Tx.get_one, Session, work.lead_id or request.requester_id)
    # Other programs' folders are a harness's state, which a Lead can write even in a sandbox.
    definition = (await definitions_for(services, author, own_only=True)).find(_DEFINITION)
    settings, elsewhere = services.rulebook(work.project).settings, services.uses_cluster(work.project, "reviewer")
    if chosen := settings.integration.reviewer:
        program = services.programs(author, settings, elsewhere=elsewhere).written_as(Role.AGENT, chosen)
        definition = definition.model_copy(update={"harness": program.name, "model": None})  # so it takes no fallback
    else:
        program = program_for(services, author, settings, definition)
    base = await (await read_target(services, work)).baseline_for(services.repository(work.project), request.head)
    worktree = services.scratch(work.project, name := review_folder(request.id), None)
    await worktree.discard()  # an earlier try may have been cut short
    if not elsewhere:  # else it is made once the reviewer has a slot
        await worktree.create(request.head)

    def admit(tx: Tx) -> None:
        if (current := tx.get_one(Integration, request.id)).state is not IntegrationState.REVIEWING:
            return
        reviewer = Session(
            name=name_from(f"review/{work.branch}"),
            role=Role.AGENT,
            lead=current.assignment.lead,  # so that it counts against the work's budget
            project=current.assignment.project,
            folder=Path(name) if elsewhere else worktree.path,
            machine=UNPLACED if elsewhere else None,
            origin_id=author.origin_id or author.id,
            environment=author.environment,
            definition=_read_only(definition),
            harness=program.name,
            model=program.model,
        )
        task = _task(tx, current, base)
        tx.insert(Review(reviewer=lifecycle.admit(tx, reviewer), request_id=request.id, base=base))
        mailbox.send(tx, reviewer, Kind.TASK, task, gives_work=True, evidence=work.evidence)

    await services.store.run(admit)


def _read_only(definition: Definition) -> Definition:
    return definition.model_copy(
        update={"exclude_tools": (*definition.exclude_tools, *Ability.EDIT.value), "agents": ()}
    )


def _task(tx: Tx, request: Integration, base: str) -> str:
    work = request.assignment
    instructions = select(Message.text).where(Message.receiver_id == work.lead_id, Message.kind == Kind.INSTRUCTION)
    failed = select(Review.report).join(Integration).where(Integration.assignment_id == work.id, ~Review.passed)
    sections = {
        "What its author was asked to do": work.task,
        "What its author was told later": "\n\n".join(tx.scalars(instructions.order_by(Message.id))),
        "What the last review found": tx.scalar(failed.order_by(Integration.id.desc()).limit(1)) or "",
        "What its author says": "\n\n".join(reports_before(tx, request).values()),
    }
    heading = (
        f"Review {work.branch} before it merges into {work.upstream}: `git diff {base[:12]}...{request.head[:12]}`\n"
        "Nothing is installed in your folder, so tests may not run there. The project's check follows your review."
    )
    quoted = (f"--- {title} ---\n{ending(text, _QUOTED_LENGTH)}" for title, text in sections.items() if text)
    return "\n\n".join([heading, *quoted])
