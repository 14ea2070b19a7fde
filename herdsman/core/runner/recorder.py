"""Writes a harness's updates to the store, many at a time."""

import itertools

import anyio

from herdsman.adapters.harness.interface import Said, ToolUse, Update, Usage
from herdsman.core.services import Services
from herdsman.core.sessions import run_state, transcript
from herdsman.core.sessions.budgets import charge
from herdsman.core.sessions.queries import open_turn
from herdsman.model.messages import declares_blocked
from herdsman.model.states import EntryKind
from herdsman.model.text import truncate
from herdsman.store.signals import Topic
from herdsman.store.tables import Session, TranscriptEntry, Turn
from herdsman.store.transaction import Tx

_WRITES_A_SECOND = 10  # of all recorders together, so that many who speak at once do not hold up messages
_LONGEST_PAUSE_SECONDS = 2
_TITLE_LENGTH = 300


class Recorder:
    def __init__(self, services: Services, session_id: str) -> None:
        self._store = services.store
        self._recording = services.recording
        self._session_id = session_id
        self._unwritten: list[Update] = []
        self._heard = anyio.Event()
        self._speech: list[str] = []
        self._last_message = 0  # where that begins in the speech
        self._running: dict[str, str] = {}
        self._used_tool = False
        self._context_used = self._context_charged = 0
        self._entries: dict[str, str] = {}  # the transcript's entry for each call that is running
        self.last_sign_of_life = anyio.current_time()

    @property
    def final_text(self) -> str:
        """The text that this turn has said since its last tool call."""
        last = "".join(self._speech[self._last_message :]).strip()
        # A steered message may turn a report that was done into one that is not.
        return last if declares_blocked(last) else "".join(self._speech).strip()

    @property
    def showed_life(self) -> bool:
        return self._used_tool or bool(self.final_text)

    def begin_turn(self) -> None:
        self._speech, self._last_message, self._running, self._used_tool = [], 0, {}, False
        self.last_sign_of_life = anyio.current_time()

    async def next_sign_of_life(self) -> None:
        await self._store.signals.next(Topic.LIFE, self._session_id)

    def hear(self, update: Update | None) -> None:
        """Take an update from the harness. None is a sign of life with nothing to store."""
        self.last_sign_of_life = anyio.current_time()
        self._store.signals.fire(Topic.LIFE, self._session_id)
        match update:
            case None:
                return
            case Said(text, anew=True):
                self._last_message, update = len(self._speech), Said(f"\n\n{text}")
                self._speech.append(update.text)
            case Said(text):
                self._speech.append(text)
            case ToolUse():
                self._track(update)
        self._unwritten.append(update)
        self._heard.set()

    async def keep_writing(self) -> None:
        while True:
            await self._heard.wait()
            self._recording.add(self._session_id)
            try:
                while self._heard.is_set():
                    await self.flush()
                    await anyio.sleep(min(len(self._recording) / _WRITES_A_SECOND, _LONGEST_PAUSE_SECONDS))
            finally:
                self._recording.discard(self._session_id)

    async def flush(self) -> None:
        """Store the updates so far, even when cancelled, so that a stopped session's last words are kept."""
        updates, self._unwritten = self._unwritten, []
        if self._heard.is_set():
            self._heard = anyio.Event()
        if updates:
            with anyio.CancelScope(shield=True):
                await self._store.run(self._write, updates, next(reversed(self._running.values()), None))

    def _track(self, use: ToolUse) -> None:
        if use.starts:
            self._speech, self._last_message, self._used_tool = [], 0, True
        if not use.running:
            self._running.pop(use.id, None)
        elif use.title is not None:
            self._running[use.id] = truncate(use.title, _TITLE_LENGTH)

    def _write(self, tx: Tx, updates: list[Update], tool: str | None) -> None:
        session = tx.get_one(Session, self._session_id)
        turn = open_turn(tx, session)
        for update in _with_speech_joined(updates):
            match update:
                case Said(text):
                    transcript.append_said(tx, session, turn, text)
                case ToolUse():
                    self._write_call(tx, session, turn, update)
                    self._estimate_tokens(tx, session, update)
                case Usage():
                    self._context_used = update.context_used
                    _count(tx, session, update)
        if turn:
            run_state.mark_in_turn(session, tool)

    def _estimate_tokens(self, tx: Tx, session: Session, use: ToolUse) -> None:
        """Charge an estimate of tokens in mid-turn, since harnesses count them only when a turn is over.

        Whenever the context has changed and a tool is called, the model has read all of it again.
        """
        if use.starts and self._context_used != self._context_charged:
            charge(tx, session, tokens=self._context_used)
            self._context_charged = self._context_used

    def _write_call(self, tx: Tx, session: Session, turn: Turn | None, use: ToolUse) -> None:
        """Store a tool call, or update its title.

        Harnesses give the tool's name first, and the command or path later.
        """
        if use.title and use.starts:
            entry = TranscriptEntry(session_id=session.id, turn_id=turn and turn.id, kind=EntryKind.RAN)
            entry.text = truncate(use.title, _TITLE_LENGTH)
            self._entries[use.id] = tx.insert(entry).id
        elif use.title and use.id in self._entries and (written := tx.get(TranscriptEntry, self._entries[use.id])):
            written.text = truncate(use.title, _TITLE_LENGTH)
        if not use.running:
            self._entries.pop(use.id, None)


def _with_speech_joined(updates: list[Update]) -> list[Update]:
    joined: list[Update] = []
    for is_speech, group in itertools.groupby(updates, key=lambda update: isinstance(update, Said)):
        run = list(group)
        joined += [Said("".join(each.text for each in run if isinstance(each, Said)))] if is_speech else run
    return joined


def _count(tx: Tx, session: Session, usage: Usage) -> None:
    session.usage.context_used, session.usage.context_size = usage.context_used, usage.context_size
    if usage.usd is not None:
        # Some harnesses carry their total over a resume, and some start it again.
        spent = usage.usd - session.usage.usd_reported if usage.usd >= session.usage.usd_reported else usage.usd
        session.usage.usd_reported = usage.usd
        charge(tx, session, usd=spent)
