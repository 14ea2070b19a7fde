"""Watches a running session for silence, and for spending past a budget."""

import anyio

from herdsman.adapters.harness.interface import TurnEnd
from herdsman.core import approvals
from herdsman.core.runner.lease import Lease
from herdsman.core.runner.recorder import Recorder
from herdsman.core.services import Services
from herdsman.core.sessions import budgets, run_state
from herdsman.core.sessions.budgets import charge
from herdsman.core.sessions.hierarchy import tell_of_stall
from herdsman.core.sessions.queries import open_turn
from herdsman.model.clock import now
from herdsman.settings.schema import Limits
from herdsman.store.signals import Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_ANSWER_SECONDS = 1


async def watch_for_silence(services: Services, lease: Lease, recorder: Recorder) -> None:
    """Report each silence of a turn once. Nothing is ended for it, since a long, quiet build looks the same."""
    while seconds := (await services.config.last_valid((await lease.read()).project)).limits.stall_after:
        if (left := recorder.last_sign_of_life + seconds - anyio.current_time()) > 0:
            await anyio.sleep(left)
            continue
        began = recorder.last_sign_of_life
        await lease.run(_note_silence, seconds)
        if recorder.last_sign_of_life == began:
            await recorder.next_sign_of_life()
        await lease.run(_note_life)


def _note_silence(tx: Tx, session: Session, seconds: float) -> None:
    if approvals.pending_permissions(tx, session):  # the person has been asked, and only they can end it
        return
    run_state.mark_silent(session, now() - seconds)
    doing = f"while it runs: {session.tool}" if session.tool else "while it waits for its model"
    tell_of_stall(tx, session, f"It was left running, but has been silent for {seconds:g} s {doing}")


def _note_life(tx: Tx, session: Session) -> None:
    run_state.mark_silent(session, None)


class BudgetWatchdog:
    """Holds a launch to its budgets while it runs."""

    def __init__(self, services: Services, lease: Lease) -> None:
        self._services = services
        self._lease = lease
        self._judged: tuple[float | None, int | None] | None = None
        self.concluding = anyio.Lock()  # held from a turn's answer until that is stored

    async def watch(self) -> None:
        """Enforce the budgets shortly after each charge.

        Most harnesses give a turn's cost just before its answer, which is paid for and must not be cut off.
        """
        signals, session = self._services.store.signals, self._lease.session
        await signals.next(Topic.SPENDING, session.id)
        while True:
            await anyio.sleep(_ANSWER_SECONDS)
            with signals.expect(Topic.SPENDING, session.id) as more:
                async with self.concluding:
                    settings = await self._services.config.last_valid((await self._lease.read()).project)
                    await self._lease.run(self._enforce_if_new, settings.limits)
                await more.wait()

    def enforce(self, tx: Tx, session: Session, limits: Limits) -> None:
        self._judged = (session.usage.usd, session.usage.tokens)
        budgets.enforce(tx, session, limits)

    def _enforce_if_new(self, tx: Tx, session: Session, limits: Limits) -> None:
        """Enforce budgets only if this session is in a turn or has spent more.

        Otherwise an idle session would be paused for another's spending.
        """
        if open_turn(tx, session) or self._judged != (session.usage.usd, session.usage.tokens):
            self.enforce(tx, session, limits)


def charge_turn(tx: Tx, session: Session, end: TurnEnd) -> None:
    """Charge a finished turn. The harness's own count of tokens replaces the recorder's estimate."""
    reckoned = (turn.tokens or 0) if (turn := open_turn(tx, session)) else 0
    charge(tx, session, tokens=None if end.tokens is None else end.tokens - reckoned, usd=end.estimated_usd)
    if end.estimated_usd is not None:
        session.usage.usd_estimated = True
