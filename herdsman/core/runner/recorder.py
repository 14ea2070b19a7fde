"""Writes a harness's updates to the store, many at a time, and keeps a flood of them out of it."""

import itertools
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import anyio

from herdsman.adapters.harness.interface import Said, ToolUse, Update, Usage
from herdsman.core.services import Services
from herdsman.core.sessions import run_state, transcript
from herdsman.core.sessions.budgets import charge
from herdsman.core.sessions.queries import open_turn
from herdsman.model.messages import declares_blocked
from herdsman.model.states import EntryKind
from herdsman.model.text import Excerpt, truncate
from herdsman.store.signals import Topic
from herdsman.store.tables import Session, TranscriptEntry, Turn
from herdsman.store.transaction import Tx

_WRITES_A_SECOND = 10  # of all recorders together, so that many who speak at once do not hold up messages
_LONGEST_PAUSE_SECONDS = 2
_TITLE_LENGTH = 300
_FINAL_TEXT_LENGTH = 250_000
# What the transcript keeps of one turn, in characters.
_BEGINNING_LENGTH = 500_000
_END_LENGTH = 50_000


class _Unwritten:
    """The updates that wait to be stored: all those of a turn's beginning, and after that only the latest."""

    def __init__(self) -> None:
        self.room = _BEGINNING_LENGTH
        self._beginning: list[Update] = []
        self._end: deque[Update] = deque()
        self._end_length = 0

    def add(self, update: Update) -> None:
        if isinstance(update, Said) and len(update.text) > _END_LENGTH:
            middle = len(update.text) // 2
            self.add(Said(update.text[:middle]))
            self.add(Said(update.text[middle:]))
        elif self.room > 0:
            self._beginning.append(update)
            self.room -= _length(update)
        else:
            self._end.append(update)
            self._end_length += _length(update)
            while self._end_length - _length(self._end[0]) > _END_LENGTH:
                self._end_length -= _length(self._end.popleft())

    def take(self) -> tuple[list[Update], list[Update]]:
        """Remove and return the updates of the beginning, and those of the end."""
        taken = self._beginning, list(self._end)
        self._beginning, self._end, self._end_length = [], deque(), 0
        return taken


class Recorder:
    def __init__(self, services: Services, session_id: str) -> None:
        self._store = services.store
        self._recording = services.recording
        self._session_id = session_id
        self._unwritten = _Unwritten()
        self._heard = anyio.Event()
        self._forget_speech()
        self._running: dict[str, str] = {}
        self._used_tool = False
        self._context_used = self._context_charged = 0
        self._entries: dict[str, str] = {}  # the transcript's entry for each call that is running
        self.last_sign_of_life = anyio.current_time()

    @property
    def final_text(self) -> str:
        """The text that this turn has said since its last tool call."""
        last = str(self._last_message).strip()
        # A steered message may turn a report that was done into one that is not.
        return last if declares_blocked(last) else str(self._speech).strip()

    @property
    def showed_life(self) -> bool:
        return self._used_tool or bool(self.final_text)

    def begin_turn(self) -> None:
        self._forget_speech()
        self._running, self._entries, self._used_tool = {}, {}, False
        self._unwritten.room = _BEGINNING_LENGTH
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
            case Said(text, anew):
                if anew:
                    self._last_message, update = Excerpt(_FINAL_TEXT_LENGTH), Said(f"\n\n{text}")
                self._speech.add(update.text)
                self._last_message.add(text)
            case ToolUse(title=title):
                self._track(update := replace(update, title=title and truncate(title, _TITLE_LENGTH)))
        self._unwritten.add(update)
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
        beginning, end = self._unwritten.take()
        if self._heard.is_set():
            self._heard = anyio.Event()
        if beginning or end:
            with anyio.CancelScope(shield=True):
                await self._store.run(self._write, beginning, end, next(reversed(self._running.values()), None))

    def _forget_speech(self) -> None:
        self._speech, self._last_message = Excerpt(_FINAL_TEXT_LENGTH), Excerpt(_FINAL_TEXT_LENGTH)

    def _track(self, use: ToolUse) -> None:
        if use.starts:
            self._forget_speech()
            self._used_tool = True
        if not use.running:
            self._running.pop(use.id, None)
        elif use.title is not None:
            self._running[use.id] = use.title

    def _write(self, tx: Tx, beginning: list[Update], end: list[Update], tool: str | None) -> None:
        session = tx.get_one(Session, self._session_id)
        turn = open_turn(tx, session)
        self._write_updates(tx, session, turn, beginning)
        if end:
            gap = transcript.mark_gap(tx, session, turn)
            self._write_updates(tx, session, turn, end)
            transcript.keep_end(tx, session, turn, gap, _END_LENGTH)
        if turn:
            run_state.mark_in_turn(session, tool)

    def _write_updates(self, tx: Tx, session: Session, turn: Turn | None, updates: Iterable[Update]) -> None:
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
            entry = TranscriptEntry(session_id=session.id, turn_id=turn and turn.id, kind=EntryKind.RAN, text=use.title)
            self._entries[use.id] = tx.insert(entry).id
        elif use.title and use.id in self._entries and (written := tx.get(TranscriptEntry, self._entries[use.id])):
            written.text = use.title
        if not use.running:
            self._entries.pop(use.id, None)


def _length(update: Update) -> int:
    """What an update adds to the transcript."""
    match update:
        case Said(text):
            return len(text)
        case ToolUse(starts=True, title=title):
            return transcript.CALL_LENGTH + len(title or "")
    return 0


def _with_speech_joined(updates: Iterable[Update]) -> list[Update]:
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
