"""`herdsman attach`: checks a Lead's conversation out to the person's terminal, and takes it back when they quit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import anyio
from sqlalchemy import select

from herdsman.adapters.process.identity import ProcessId
from herdsman.adapters.process.trees import mark_of, marked_in_session
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions import lifecycle, run_state, transcript
from herdsman.core.sessions.hierarchy import agents_of, tell_supervisor
from herdsman.core.sessions.lifecycle import close_turn
from herdsman.core.sessions.queries import open_turn
from herdsman.core.workers import Worker
from herdsman.model.errors import HerdsmanError
from herdsman.model.messages import Delivery, Kind, StatusOutcome
from herdsman.model.states import PauseCause, TurnOutcome
from herdsman.store.signals import Topic
from herdsman.store.tables import Session, TerminalCheckout
from herdsman.store.transaction import Tx

_MARKS = "terminal/"
_LOOK_AGAIN_SECONDS = 1
_REASON = "The person has it open in a terminal, until they quit that program."
_HAD_IT = "I had this conversation open in my own terminal, and what I said there stands."
_GO_ON = (
    "The person had this conversation open in a terminal, and has handed it back, with your team's tools. "
    "Look at the worktree as it is now, finish what is left, and report, with what they asked for there."
)


def mark_for(services: Services, checkout: TerminalCheckout) -> str:
    """The mark of the terminal program's processes.

    It differs from the Lead's own, since ending a tree ends its whole POSIX session, and this one has the person's
    shell.
    """
    return services.address.mark(f"{_MARKS}{checkout.lead_id}/{checkout.pid}")


async def is_below_a_terminal_program(services: Services, above: Sequence[ProcessId]) -> bool:
    """Whether these are the ancestors of something that a terminal program started, even after `attach` exited."""
    terminal_processes = await services.store.run(
        lambda tx: [checkout.terminal_process for checkout in tx.scalars(select(TerminalCheckout))]
    )
    if any(terminal_process in above for terminal_process in terminal_processes):
        return True
    marks = await anyio.to_thread.run_sync(lambda: [mark_of(process) for each in above if (process := each.find())])
    return any(mark and mark.startswith(services.address.mark(_MARKS)) for mark in marks)


def check_out(tx: Tx, lead: Session, terminal_process: ProcessId, posix_session: int) -> TerminalCheckout:
    """Pause a Lead for the person's terminal, and store how to put it back."""
    turn = open_turn(tx, lead)
    checkout = TerminalCheckout(
        lead_id=lead.id,
        pid=terminal_process.pid,
        pid_started=terminal_process.started,
        posix_session=posix_session,
        cut_short=bool(turn or agents_of(tx, lead)),
        earlier_cause=lead.pause_cause,
        earlier_reason=lead.pause_reason,
    )
    if turn and not transcript.shows_life(tx, turn):  # the harness may not have kept the prompt
        close_turn(tx, lead, TurnOutcome.LOST)
    lifecycle.pause(tx, lead, PauseCause.IN_TERMINAL, _REASON)
    run_state.set_pause_cause(lead, PauseCause.IN_TERMINAL, _REASON)  # also if it was paused already
    news = f"The person has opened {lead.name} in a terminal. It is paused, and its messages wait, until they quit."
    tell_supervisor(tx, lead, StatusOutcome.PAUSED, news, Delivery.QUIET)
    tx.record(lead, {"type": "session.lent", "name": lead.name})
    tx.wake(Topic.TERMINAL, lead.id)
    return tx.insert(checkout)


async def take_back(services: Services, checkout: TerminalCheckout) -> None:
    """End a checkout. The Lead goes on if it was at work or has new commits, unless it was paused before."""
    lead, moved = await services.store.run(Tx.get_one, Session, checkout.lead_id), False
    if assignment := lead.assignment:
        with suppress(HerdsmanError):  # a fault of Git's must not keep the Lead from coming back
            head = await services.workspaces.repository(assignment.project).head_of(assignment.branch)
            moved = head != assignment.reported_head
    await services.store.run(_end_checkout, checkout.lead_id, checkout.terminal_process, moved=moved)


def _end_checkout(tx: Tx, lead_id: str, terminal_process: ProcessId, *, moved: bool) -> None:
    if not (checkout := tx.get(TerminalCheckout, lead_id)) or checkout.terminal_process != terminal_process:
        return
    tx.delete(checkout)
    lead = tx.get_one(Session, lead_id)
    tx.record(lead, {"type": "session.handed_back", "name": lead.name})
    if lead.pause_cause is not PauseCause.IN_TERMINAL:  # it has ended, as its worktree was deleted by hand
        return

    mailbox.send(tx, lead, Kind.OPERATOR, _HAD_IT, delivery=Delivery.QUIET)  # its next result quotes that
    run_state.set_pause_cause(lead, checkout.earlier_cause, checkout.earlier_reason)
    news = f"The person has handed {lead.name} back{', with commits that it has not reported' if moved else ''}."
    if checkout.earlier_cause:
        tell_supervisor(tx, lead, StatusOutcome.PAUSED, f"{news} It stays paused.", Delivery.QUIET)
        return
    lifecycle.resume(tx, lead)
    if checkout.cut_short or moved:
        mailbox.send(tx, lead, Kind.INSTRUCTION, _GO_ON, gives_work=True)
        run_state.wait_for_lead_slot(tx, lead, waits=True)  # its own may have gone to other work meanwhile
        news += " It goes on, and a result follows."
    tell_supervisor(tx, lead, StatusOutcome.RESUMED, news, Delivery.QUIET)


async def _step(services: Services, lead_id: str) -> float | None:
    """Take a Lead back whose `attach` died. This polls, since only a parent can wait for a process."""
    if not (checkout := await services.store.run(lambda tx: tx.get(TerminalCheckout, lead_id))):
        return None
    if not checkout.terminal_process.has_exited():
        return _LOOK_AGAIN_SECONDS
    if await anyio.to_thread.run_sync(marked_in_session, mark_for(services, checkout), checkout.posix_session):
        return _LOOK_AGAIN_SECONDS
    await take_back(services, checkout)
    return None


def _unfinished(tx: Tx) -> Iterable[str]:
    return tx.scalars(select(TerminalCheckout.lead_id))


TERMINAL_WORKER = Worker("terminal", "session", (Topic.TERMINAL,), _unfinished, _step)
