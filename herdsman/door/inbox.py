"""Messages that ride on a tool's result."""

from herdsman.delivery import handover
from herdsman.harness.catalog import entry_of
from herdsman.model.messages import Envelope
from herdsman.model.states import Lifecycle
from herdsman.sessions.lookup import open_turn
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


class Inbox:
    """One request's messages. They count as having arrived only if the answer reached the caller's connection."""

    def __init__(self, session_id: str) -> None:
        self.envelopes: list[Envelope] = []
        self.handed_out = False
        self._session_id = session_id
        self._settled = False

    def collect(self, tx: Tx, *, at_rest: bool = False) -> list[Envelope]:
        session = tx.get_one(Session, self._session_id)
        turn = None if session.attached else open_turn(tx, session)
        reads_results = session.attached or (turn and entry_of(session.conversation_harness).inbox)
        if not self._settled and session.lifecycle is Lifecycle.LIVE and reads_results:
            self.envelopes += handover.hand_over(handover.deliverable(tx, session, at_rest=at_rest), session, turn)
        return self.envelopes

    def hand_out(self) -> list[dict[str, str]]:
        """For the result that is about to be sent."""
        self.handed_out = True
        return [envelope.in_inbox() for envelope in self.envelopes]

    def settle(self, tx: Tx, *, arrived: bool) -> None:
        self._settled = True
        if not self.envelopes:
            return
        session = tx.get_one(Session, self._session_id)
        messages = handover.in_flight(tx, [envelope.attributes["id"] for envelope in self.envelopes])
        if not arrived:
            handover.take_back(tx, messages, session)
        elif session.attached:  # a managed session's are delivered when its turn ends
            handover.confirm(tx, messages)
