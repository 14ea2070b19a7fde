"""Which sessions and assignments have changed since a watcher last looked, so that it need not read them all again."""

import itertools
import secrets

from herdsman.model.states import AssignmentState
from herdsman.store import tables
from herdsman.store.signals import EVERYONE, Signals, Topic


def shown_in(row: object) -> list[str]:
    """The IDs of the sessions and assignments whose rows or transcripts show this stored row."""
    match row:
        case tables.Project() | tables.HubSuspension() | tables.Quota() | tables.Holdup():
            return [EVERYONE]
        case tables.Assignment(state=AssignmentState.RETIRED):  # after a takeover, a whole tree has no branch
            return [EVERYONE]
        case tables.Session() | tables.Assignment() | tables.Goal() | tables.Shift() | tables.Device():
            return [row.id]
        case tables.TranscriptEntry() | tables.Approval() | tables.SessionUsage():
            return [row.session_id]
        case tables.PullRequest():
            return [row.request.assignment_id]
        case tables.Integration() | tables.Dependency() | tables.Worktree():
            return [row.assignment_id]
    return []


class ChangeLog:
    """Remembers what has changed since each cursor, in memory only.

    To a cursor from an earlier hub, or to none, everything has changed.
    """

    def __init__(self, signals: Signals) -> None:
        self._signals = signals
        self._life = secrets.token_hex(4)
        self._count = 0
        self._latest: dict[str, int] = {}  # the newest last
        signals.listen(Topic.CHANGE, self._note)

    @property
    def cursor(self) -> str:
        return f"{self._life}:{self._count}"

    def since(self, cursor: str) -> set[str]:
        life, _, count = cursor.partition(":")
        if life != self._life or not count.isdecimal():
            return {EVERYONE}
        return set(itertools.takewhile(lambda key: self._latest[key] > int(count), reversed(self._latest)))

    def _note(self, key: str) -> None:
        self._count += 1
        self._latest.pop(key, None)
        self._latest[key] = self._count
        self._signals.fire(Topic.VIEW, EVERYONE)
