"""What follows a turn or a start that went wrong: another try, or a `failed` result."""

import structlog

from herdsman.harness.port import FailureKind, HarnessError
from herdsman.model.clock import now
from herdsman.model.states import TurnEnding, TurnOutcome
from herdsman.services import Services
from herdsman.sessions import lifecycle
from herdsman.sessions.rest import close_turn
from herdsman.sessions.supervision import supervisor_of, tell_of_stall
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx
from herdsman.turns.findings import Findings, measure
from herdsman.turns.lease import Lease
from herdsman.turns.results import report_failure

log = structlog.get_logger()

_RETRY_SECONDS = (1, 4)
_RATE_LIMIT_SECONDS = 60


async def handle_failure(services: Services, lease: Lease, error: HarnessError) -> None:
    log.warning("harness.failed", kind=error.kind.name)
    if not await lease.run(_schedule_retry, error):
        await give_up(services, lease, error.message)


async def give_up(services: Services, lease: Lease, reason: str) -> None:
    """Tell whoever waits for the session. An Agent ends with that; any other is paused, with its messages queued."""
    assignment = lease.session.assignment
    await lease.run(_fail, reason, await measure(services, assignment) if assignment else None)


def seconds_until_retry(session: Session) -> float:
    # Capped, in case the clock was set back.
    return max(0, min((session.not_before or 0) - now(), _RATE_LIMIT_SECONDS))


def _schedule_retry(tx: Tx, session: Session, error: HarnessError) -> bool:
    if session.turn_ending is TurnEnding.INTERRUPTED:  # some answer a cancel with an error, or exit
        close_turn(tx, session, TurnOutcome.CUT)
        return True
    seconds = _RATE_LIMIT_SECONDS
    if error.kind is not FailureKind.RATE_LIMIT:
        if error.kind is FailureKind.LOGIN or session.failures >= len(_RETRY_SECONDS):
            return False
        seconds = _RETRY_SECONDS[session.failures]
        session.failures += 1
    close_turn(tx, session, TurnOutcome.FAILED, error.message)
    session.not_before = now() + seconds
    limited, was_limited = error.kind is FailureKind.RATE_LIMIT, session.rate_limit is not None
    session.rate_limit = error.message if limited else None
    if not limited:
        tx.record("session.retrying", session, name=session.name, reason=error.message, seconds=seconds)
    elif not was_limited:
        tell_of_stall(tx, session, f"{error.message} It is tried again every {seconds} s, and nothing is lost.")
    return True


def _fail(tx: Tx, session: Session, reason: str, findings: Findings | None) -> None:
    close_turn(tx, session, TurnOutcome.FAILED, reason)
    if not session.is_agent:
        lifecycle.pause(tx, session, reason)
    if session.position.sends_results:
        report_failure(tx, session, reason, findings)
    elif supervisor_of(tx, session):  # who gets no result from this one
        tell_of_stall(tx, session, f"{reason}\nIt is paused until the person speaks to it.")
