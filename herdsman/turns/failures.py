"""What follows a turn or a start that went wrong: another try, or a `failed` result."""

import anyio
import structlog

from herdsman.harness.port import HarnessError, Trouble
from herdsman.model.messages import ResultOutcome
from herdsman.model.states import TurnOutcome
from herdsman.sessions import lifecycle
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx
from herdsman.turns.lease import Lease
from herdsman.turns.results import send_result

log = structlog.get_logger()

_RETRY_SECONDS = (1, 4)
_RATE_LIMIT_SECONDS = 60


async def back_off(lease: Lease, error: HarnessError) -> None:
    """Store the failure, and return when it is time for the next try."""
    log.warning("harness.failed", trouble=error.trouble.name)
    await anyio.sleep(await lease.run(_count, error))


def give_up(tx: Tx, session: Session, reason: str) -> None:
    """Pause the session, with its messages still queued, and tell whoever waits for it."""
    lifecycle.close_turn(tx, session, TurnOutcome.FAILED, reason)
    lifecycle.pause(tx, session, reason)
    if session.assignment:
        advice = (
            "The assignment is paused, with its worktree and messages kept. Once the cause is cured, call resume_work."
        )
        send_result(tx, session, ResultOutcome.FAILED, reason, advice)


def _count(tx: Tx, session: Session, error: HarnessError) -> float:
    if error.trouble is Trouble.ERROR:
        session.failures += 1
    if error.trouble is Trouble.LOGIN or session.failures > len(_RETRY_SECONDS):
        give_up(tx, session, error.message)
        return 0

    lifecycle.close_turn(tx, session, TurnOutcome.FAILED, error.message)
    if error.trouble is Trouble.RATE_LIMIT:
        session.reason = error.message
    seconds = _RATE_LIMIT_SECONDS if error.trouble is Trouble.RATE_LIMIT else _RETRY_SECONDS[session.failures - 1]
    tx.record("session.retrying", session, name=session.name, reason=error.message, seconds=seconds)
    return seconds
