"""Stops and resumes work that is under way."""

from pydantic import Field

from herdsman.assignments.lookup import require_under_way
from herdsman.assignments.retirement import present_worktree
from herdsman.door.arguments import Choice, Files, OnBranch, Text
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.returns import ResumedWork, WorkState
from herdsman.model.states import AssignmentState, Lifecycle
from herdsman.sessions import budgets, lifecycle, suspension
from herdsman.sessions.lookup import open_turn
from herdsman.sessions.restarts import check_restarts
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx


class ResumeWork(OnBranch):
    instruction: Text = Field(description="What to do now. The Lead keeps its task and its conversation")
    harness: Choice
    model: Choice
    files: Files


@tool()
async def resume_work(call: Call, arguments: ResumeWork) -> ResumedWork:
    """Give a branch's Lead more to do, and restart it if it is paused. A new `result` follows. With `harness`, it moves
    there with its task and a digest."""
    assignment, _ = await call.transact(lambda tx: _authorized_work(tx, call, arguments.branch))
    await present_worktree(call.services, assignment, saved=False)
    files, limits = await call.read_files(arguments.files), call.services.settings_in_force(call.project).limits

    def resume(tx: Tx) -> ResumedWork:
        assignment, lead = _authorized_work(tx, call, arguments.branch)
        suspension.check_not_suspended(tx, lead.project)
        budgets.refuse(budgets.overrun(tx, lead, limits))
        check_restarts(tx, limits, Session.id == lead.id)
        moved = bool(arguments.harness or arguments.model) and _switch_program(tx, call, lead, arguments)
        relaunched = moved or lead.lifecycle is Lifecycle.PAUSED
        lifecycle.resume(tx, lead)
        call.send(tx, lead, Kind.INSTRUCTION, arguments.instruction, files, gives_work=True)
        return {"branch": assignment.branch, "state": assignment.state, "session": lead.id, "relaunched": relaunched}

    return await call.transact(resume)


@tool()
async def stop_lead(call: Call, arguments: OnBranch) -> WorkState:
    """End the processes of a branch's Lead. Its worktree and messages stay, for resume_work."""

    def pause(tx: Tx) -> Session:
        _, lead = _authorized_work(tx, call, arguments.branch)
        lifecycle.pause_on_purpose(tx, lead)
        return lead

    await lifecycle.wait_until_stopped(call.services.store, await call.transact(pause))
    return {"branch": arguments.branch, "state": AssignmentState.PAUSED}


def _authorized_work(tx: Tx, call: Call, branch: str) -> tuple[Assignment, Session]:
    assignment = call.assignment(tx, branch)
    call.authorize(tx, assignment)
    return assignment, require_under_way(assignment)


def _switch_program(tx: Tx, call: Call, lead: Session, arguments: ResumeWork) -> bool:
    """Whether that is another than it has."""
    programs = call.services.programs(lead, call.rulebook.settings)
    present_harness, present_model = lead.program
    harness = arguments.harness or present_harness
    model = arguments.model or (present_model if harness == present_harness else None)
    wanted = programs.choose(lead.role, harness, model)
    if moves := (wanted.name, wanted.model) != programs.choice(lead.role, *lead.program):
        if open_turn(tx, lead):
            message = f"{lead.name} is running. To change its harness or model, call stop_lead first."
            raise HerdsmanError(Code.CONFLICT, message)
        lead.awaited_account = None
        lifecycle.revoke_launch(tx, lead)
    lifecycle.ask_for_program(lead, harness, model)
    return moves
