"""Gives a conversation its messages, one turn at a time."""

import anyio

from herdsman.concurrency import background
from herdsman.delivery import mailbox
from herdsman.harness.conversation import Conversation
from herdsman.harness.port import HarnessError, TurnEnd
from herdsman.model.states import Activity, EntryKind, TurnOutcome
from herdsman.model.text import beginning
from herdsman.services import Services
from herdsman.sessions import transcript
from herdsman.sessions.briefs import brief_for
from herdsman.sessions.lifecycle import close_turn
from herdsman.sessions.lookup import open_turn
from herdsman.store.signals import Topic
from herdsman.store.tables import Session, Turn
from herdsman.store.transaction import Tx
from herdsman.turns import failures, results
from herdsman.turns.findings import Findings, measure
from herdsman.turns.lease import Lease
from herdsman.turns.recap import recap
from herdsman.turns.recorder import Recorder

_EXCERPT_LENGTH = 1000


class Dialogue:
    def __init__(self, services: Services, lease: Lease, conversation: Conversation, recorder: Recorder) -> None:
        self._services = services
        self._lease = lease
        self._conversation = conversation
        self._recorder = recorder
        # At every launch, as a resumed conversation may have been compacted since it was told.
        self._needs_brief = not conversation.briefed

    async def take_turns(self) -> None:
        """Return if the harness exits with nothing to do. Raise if it leaves work undone."""
        while prompt := await self._next_prompt():
            try:
                await self._take_turn(prompt)
            except HarnessError as error:
                if not self._conversation.is_open:
                    raise
                await failures.handle_failure(self._services, self._lease, error)
                await anyio.sleep(await self._lease.run(lambda _, session: failures.seconds_until_retry(session)))
        if await self._lease.run(mailbox.has_work):  # or one that always exits at once is started for ever
            raise await self._conversation.postmortem()

    async def _next_prompt(self) -> str | None:
        async def give_up_on_exit() -> None:
            await self._conversation.wait_closed()
            tasks.cancel_scope.cancel()

        async with background() as tasks:
            tasks.start_soon(give_up_on_exit)
            return await self._lease.until(Topic.MAIL, self._begin_turn)
        return None

    def _begin_turn(self, tx: Tx, session: Session) -> str | None:
        if not (messages := mailbox.waiting(tx, session)):
            return None
        parts = [brief_for(session)] if self._needs_brief else []
        if session.needs_recap:
            parts += recap(tx, session, messages)
        turn = tx.insert(Turn(session_id=session.id, generation=session.generation, woken_by=messages[0].id))
        parts += [envelope.in_prompt() for envelope in mailbox.hand_over(messages, session, turn)]
        for message in messages:
            heard = f"{message.kind} from {message.attributes['from']}: {beginning(message.text, _EXCERPT_LENGTH)}"
            transcript.append(tx, session, turn, EntryKind.HEARD, heard)
        session.activity, session.rate_limit, session.not_before = Activity.THINKING, None, None
        tx.record("turn.started", session, turn=turn.id)
        return "\n\n".join(parts)

    async def _take_turn(self, prompt: str) -> None:
        self._recorder.begin_turn()
        try:
            end = await self._conversation.turn(prompt)
        finally:
            await self._recorder.flush()
        assignment = self._lease.session.assignment
        findings = await measure(self._services, assignment) if assignment else None
        await self._lease.run(self._end_turn, end, findings)
        self._needs_brief = False

    def _end_turn(self, tx: Tx, session: Session, end: TurnEnd, findings: Findings | None) -> None:
        turn = open_turn(tx, session)
        assert turn, "only a lost lease ends a turn from outside"
        given_work = any(message.gives_work for message in mailbox.carried_by(tx, session, turn))
        if given_work and not self._recorder.showed_life:
            raise self._conversation.failure("ended its turn with no text and no tool call")
        text = self._recorder.final_text
        if end.cut_short:
            text = f"{text}\n\n[The harness cut this turn short: {end.cut_short}.]".lstrip()
        close_turn(tx, session, TurnOutcome.ANSWERED, text)
        session.failures, session.needs_recap = 0, False
        if end.tokens is not None:
            turn.tokens, session.tokens = end.tokens, (session.tokens or 0) + end.tokens
        if findings:
            results.report_if_due(tx, session, text, findings, given_work=given_work)
        elif text:
            tx.record("session.answered", session, name=session.name, excerpt=beginning(text, _EXCERPT_LENGTH))
