"""Wake-ups that follow a commit. A signal only says "look", so a lost or a spare one harms nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto

import anyio

EVERYONE = ""


class Topic(Enum):
    """What changed. Each comes with the ID of the thing that it changed for."""

    MAIL = auto()  # session: its mailboxes
    SESSION = auto()  # session: it was started, stopped, resumed or given another role, or its processes are gone
    QUESTION = auto()  # Agent: it has asked its owner, or no longer waits for a reply
    REQUEST = auto()  # message: the prompt or the compaction that it asked for is over
    LIFE = auto()  # session: its harness has shown a sign of life. Nothing need have been stored
    SPENDING = auto()  # session: it was charged
    QUOTA = auto()  # account: it is barred, or no longer
    PROCESS_SLOTS = auto()  # EVERYONE: a process has ended or gone idle, or the line for one has changed
    GOALS = auto()  # project: something has happened there that may move a goal on
    GOAL_WATCH = auto()  # project: a goal has changed, and may now depend on Git or GitHub
    WAITING_WORK = auto()  # project: waiting work, or how many Leads are at work
    MERGES = auto()  # project: its merge queue, its suspension, or whether it still needs a scratch worktree
    REVIEW = auto()  # request to merge: it needs a review
    PULLS = auto()  # EVERYONE: a pull request is open
    WORKTREE = auto()  # assignment: its worktree's state
    TERMINAL = auto()  # Lead: the person has taken it into a terminal
    APPROVAL = auto()  # approval: it is no longer pending
    FEED = auto()  # EVERYONE: an event was recorded, or a message settled
    CHANGE = auto()  # session or assignment: something stored of it. EVERYONE: something that all their rows show
    VIEW = auto()  # EVERYONE: `ChangeLog` has noted one
    ATTENTION = auto()  # EVERYONE: something new may wait for the person


class Signals:
    def __init__(self) -> None:
        self._listeners: defaultdict[Topic, list[Callable[[str], None]]] = defaultdict(list)
        self._waiters: dict[tuple[Topic, str], set[anyio.Event]] = {}

    def listen(self, topic: Topic, listener: Callable[[str], None]) -> None:
        self._listeners[topic].append(listener)

    @contextmanager
    def expect(self, topic: Topic, key: str) -> Iterator[anyio.Event]:
        """Yield an event that the next such signal sets. Enter before looking, or the signal may come in between."""
        waiters = self._waiters.setdefault((topic, key), set())
        waiters.add(event := anyio.Event())
        try:
            yield event
        finally:
            waiters.remove(event)
            if not waiters:
                del self._waiters[topic, key]

    async def next(self, topic: Topic, key: str) -> None:
        with self.expect(topic, key) as signal:
            await signal.wait()

    def rouse_waiters(self) -> None:
        """Wake everyone who waits for any signal, as when the hub stops."""
        for event in set().union(*self._waiters.values()):
            event.set()

    def fire(self, topic: Topic, key: str) -> None:
        for event in self._waiters.get((topic, key), ()):
            event.set()
        for listener in self._listeners[topic]:
            listener(key)
