"""What a tool's result carries that must not be lost with it: messages, and the answer to a request."""

from collections.abc import Sequence

from herdsman.delivery import handover
from herdsman.harness.catalog import entry_of
from herdsman.model.messages import Envelope
from herdsman.model.states import Lifecycle
from herdsman.sessions import requests, transcript
from herdsman.sessions.lookup import open_turn
from herdsman.store.tables import Message, Session, Turn
from herdsman.store.transaction import Tx


class Inbox:
    """Of one call. What it holds counts as having arrived only if the result reached the caller's connection."""

    def __init__(self, session_id: str) -> None:
        self.envelopes: list[Envelope] = []
        self.handed_out = False
        self._session_id = session_id
        self._request_id: str | None = None
        self._settled = False

    @property
    def went_out_empty(self) -> bool:
        """Then there is nothing to settle. Until it has gone out, a transaction may still add to it."""
        return self.handed_out and not (self.envelopes or self._request_id)

    def collect(self, tx: Tx) -> None:
        session = tx.get_one(Session, self._session_id)
        turn = None if session.attached else open_turn(tx, session)
        reads_results = session.attached or (turn and entry_of(session.conversation_harness).inbox)
        if session.lifecycle is Lifecycle.LIVE and reads_results:
            self.add(messages := handover.deliverable(tx, session), session, turn)
            if turn:
                transcript.append_heard(tx, session, turn, messages)

    def add(self, messages: Sequence[Message], session: Session, turn: Turn | None = None) -> None:
        if not self._settled:
            self.envelopes += handover.hand_over(messages, session, turn)

    def await_answer(self, request: Message) -> None:
        self._request_id, request.awaited = request.id, not self._settled

    def hand_out(self) -> list[dict[str, str]]:
        """For the result that is about to be sent."""
        self.handed_out = True
        return [envelope.in_inbox() for envelope in self.envelopes]

    def settle(self, tx: Tx, *, arrived: bool) -> None:
        self._settled = True
        if self._request_id:
            requests.let_go(tx, self._request_id, answered=arrived)
        if not self.envelopes:
            return
        session = tx.get_one(Session, self._session_id)
        messages = handover.in_flight(tx, [envelope.attributes["id"] for envelope in self.envelopes])
        if not arrived:
            handover.take_back(tx, messages, session)
        elif session.attached:  # a managed session's are delivered when its turn ends
            handover.confirm(tx, messages)
