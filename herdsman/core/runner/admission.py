"""Decides whether a turn may start, and keeps track of accounts that are at a limit, overloaded or out of reach.

All sessions on such an account wait together, or move to a fallback.
"""

import math
from collections.abc import Iterable
from contextlib import suppress

import anyio
from sqlalchemy import select

from herdsman.adapters.harness.interface import Program
from herdsman.adapters.harness.selection import Programs
from herdsman.core.services import Services
from herdsman.core.sessions import budgets, run_state
from herdsman.core.sessions.definitions import with_model_of
from herdsman.core.sessions.hierarchy import tell_of_stall
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.sessions.status import BlockedOn, blocked_on
from herdsman.core.workers import Worker
from herdsman.model.clock import now
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import Lifecycle
from herdsman.settings.schema import Settings
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Quota, Session
from herdsman.store.transaction import Tx

_WAIT_SECONDS = (60, 120, 240, 480, 900)
_REMEMBERED_SECONDS = 3600


def may_start_turn(tx: Tx, session: Session, services: Services, settings: Settings, account: str) -> bool:
    """Whether a session may start a turn. If not, it waits, or has been paused or moved to a fallback."""
    if blocked_on(tx, session) is BlockedOn.RESUME:
        return False
    budgets.enforce(tx, session, settings.limits)
    if session.lifecycle is not Lifecycle.LIVE:
        return False
    if not (quota := barring_quota(tx, account)):
        return True
    # Skip accounts that hit a limit lately, even if reopened, since each move costs the conversation.
    others = _alternatives(services.environments.programs(session, settings), session)
    if free := next((each for each in others if not was_hit_lately(tx, each.account)), None):
        session.fallback_harness, session.fallback_model = free.name, free.model
        run_state.revoke_launch(tx, session)
        tx.record(
            session, {"type": "session.moved", "name": session.name, "harness": free.name, "reason": quota.reason}
        )
    else:
        wait_for(tx, session, quota)
    return False


def _alternatives(programs: Programs, session: Session) -> list[Program]:
    """The programs that a session could move to: the one that it was meant to run, then its role's fallbacks."""
    if (definition := session.definition) and (definition.harness or definition.required_model):
        return []
    found = [each for each in programs.fallbacks(session.role) if each.name not in session.retries.failed_fallbacks]
    if session.fallback_harness:
        with suppress(HerdsmanError):
            found.insert(0, programs.choose(session.role, session.harness, session.model))
    return [with_model_of(definition, program) for program in found]


def note_hit(tx: Tx, account: str, reason: str, resets_at: float | None) -> None:
    """Bar an account after a failure that passes by itself. Turns that were under way together count as one hit."""
    quota = tx.get(Quota, account) or Quota(account=account)
    if quota.barred:
        return
    if not was_hit_lately(tx, account):
        quota.hits, quota.reported = 0, []
    quota.reason, quota.barred, quota.hits, quota.last_hit = reason, True, quota.hits + 1, now()
    quota.resets_at = resets_at
    tx.add(quota)
    tx.record(None, {"type": "quota.reached", "account": account, "seconds": _wait_seconds(quota), "reason": reason})
    tx.wake(Topic.QUOTA, account)


def note_answer(tx: Tx, account: str) -> None:
    """Forget an account's limit once it answers. A turn that ends while it is barred began earlier, so is no proof."""
    if (quota := tx.get(Quota, account)) and not quota.barred:
        tx.delete(quota)


def barring_quota(tx: Tx, account: str) -> Quota | None:
    """The account's quota, if it bars turns now."""
    return quota if (quota := tx.get(Quota, account)) and quota.barred else None


def was_hit_lately(tx: Tx, account: str) -> bool:
    quota = tx.get(Quota, account)
    return bool(quota and (quota.barred or abs(now() - quota.last_hit) < _REMEMBERED_SECONDS))


def wait_for(tx: Tx, session: Session, quota: Quota) -> None:
    """Have a session wait for a quota, and tell its supervisor once."""
    run_state.wait_for_account(session, quota.account)
    tx.wake(Topic.PROCESS_SLOTS, EVERYONE)
    if session.id not in quota.reported:
        quota.reported = [*quota.reported, session.id]
        news = f"All sessions on `{quota.account}` wait, and go on by themselves when that passes. Nothing is lost."
        tell_of_stall(tx, session, f"{quota.reason} {news}")


def reopen(tx: Tx, account: str) -> None:
    """Let an account's sessions try again, since only a turn can tell whether the limit has lifted."""
    if not (quota := barring_quota(tx, account)):
        return
    quota.barred = False
    for session in unended_sessions(tx, Session.awaited_account == account):
        run_state.wait_for_account(session, None)
        if session.assignment:  # new work may have waited with it
            tx.wake(Topic.WAITING_WORK, session.assignment.project_id)
        tx.wake(Topic.MAIL, session.id)
    tx.record(None, {"type": "quota.reopened", "account": account})
    tx.wake(Topic.QUOTA, account)


def barred_accounts(tx: Tx) -> Iterable[str]:
    return tx.scalars(select(Quota.account).where(Quota.barred)).all()


def _wait_seconds(quota: Quota) -> float:
    """How long to wait after the last hit: until the time that the harness named, else ever longer.

    Even a named time is cut to the longest wait, since the person may raise a spend limit before then.
    """
    if quota.resets_at and quota.resets_at > quota.last_hit:
        # A second more for each hit, or a provider that always says "in a moment" would be asked without a pause.
        return min(math.ceil(quota.resets_at - quota.last_hit) + quota.hits, _WAIT_SECONDS[-1])
    return _WAIT_SECONDS[min(quota.hits, len(_WAIT_SECONDS)) - 1]


async def _step(services: Services, account: str) -> None:
    """Reopen a barred account when its wait is over. This keeps its own time, so a clock set back lengthens no wait."""
    with services.store.signals.expect(Topic.QUOTA, account) as change:
        if not (quota := await services.store.run(barring_quota, account)):
            return
        with anyio.move_on_after(_wait_seconds(quota) - max(0, now() - quota.last_hit)):
            await change.wait()
            return
    await services.store.run(reopen, account)


QUOTA_WORKER = Worker("quota", "account", (Topic.QUOTA,), barred_accounts, _step)
