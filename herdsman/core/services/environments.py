"""The environment variables and the harnesses that each session runs with."""

import os
from collections.abc import Mapping

from herdsman.adapters.harness.selection import Programs
from herdsman.model.environment import inheritable
from herdsman.settings.home import Home
from herdsman.settings.schema import Settings
from herdsman.store.tables import Session


class Environments:
    """Remembers the environment of the command that started each tree of sessions, in memory, as it holds secrets."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._by_origin: dict[str, Mapping[str, str]] = {}

    def remember(self, session: Session, environment: Mapping[str, str]) -> None:
        self._by_origin[session.id] = inheritable(environment)

    def of(self, session: Session) -> Mapping[str, str]:
        """A session's variables. After a restart they are the hub's own, with the harmless ones that were stored."""
        remembered = self._by_origin.get(session.origin_id or session.id)
        return remembered or inheritable(os.environ) | session.environment

    def programs(self, session: Session, settings: Settings, *, elsewhere: bool | None = None) -> Programs:
        """The harnesses that a session can run, or can give to the sessions that it starts."""
        elsewhere = bool(session.machine) if elsewhere is None else elsewhere
        return Programs(self._home, settings, self.of(session), elsewhere=elsewhere)
