"""Holds a launch to its budgets while it runs."""

import anyio

from herdsman.harness.port import TurnEnd
from herdsman.services import Services
from herdsman.sessions import budgets
from herdsman.sessions.lookup import open_turn
from herdsman.sessions.spending import charge
from herdsman.settings.schema import Limits
from herdsman.store.signals import Topic
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx
from herdsman.turns.lease import Lease

_ANSWER_SECONDS = 1


class Meter:
    def __init__(self, services: Services, lease: Lease) -> None:
        self._services = services
        self._lease = lease
        self._judged: tuple[float | None, int | None] | None = None
        self.concluding = anyio.Lock()  # held from a turn's answer until that is stored

    async def watch(self) -> None:
        """Most harnesses give a turn's cost just before its answer, which is paid for and must not be cut off."""
        signals, session = self._services.store.signals, self._lease.session
        await signals.next(Topic.SPENDING, session.id)
        while True:
            await anyio.sleep(_ANSWER_SECONDS)
            with signals.expect(Topic.SPENDING, session.id) as more:
                async with self.concluding:
                    await self._lease.run(
                        self._enforce_if_new, self._services.settings_in_force(session.project).limits
                    )
                await more.wait()

    def enforce(self, tx: Tx, session: Session, limits: Limits) -> None:
        self._judged = (session.usd, session.tokens)
        budgets.enforce(tx, session, limits)

    def _enforce_if_new(self, tx: Tx, session: Session, limits: Limits) -> None:
        """Or one that has finished would be paused for what another has spent since."""
        if open_turn(tx, session) or self._judged != (session.usd, session.tokens):
            self.enforce(tx, session, limits)


def charge_turn(tx: Tx, session: Session, end: TurnEnd) -> None:
    """The harness's own count takes the place of what the recorder has reckoned."""
    reckoned = (turn.tokens or 0) if (turn := open_turn(tx, session)) else 0
    charge(tx, session, tokens=None if end.tokens is None else end.tokens - reckoned, usd=end.estimated_usd)
    if end.estimated_usd is not None:
        session.usd_estimated = True
