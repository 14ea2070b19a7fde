"""Keeps reading from the hub across its restarts."""

import sys
import time
from collections.abc import Callable

from herdsman.client.commands import Commands
from herdsman.client.connection import Connection, HubGoneError, HubSilentError, RefusalError, running_hub
from herdsman.client.startup import connect
from herdsman.model.answers import JsonObject
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home

_POLL_SECONDS = 0.5


class Feed(Commands):
    """Repeats a command when the hub goes away. Use it only for commands that read, and `hub()` for the rest."""

    def __init__(self, home: Home, reconnect: Callable[[Home], bool]) -> None:
        """`reconnect` is called when the hub has gone, and says whether one runs again."""
        self._home = home
        self._reconnect = reconnect
        self._hub = connect(home)
        self._loss: HerdsmanError | None = None

    def hub(self) -> Connection:
        """Return a connection, after reconnecting if the hub was lost."""
        if loss := self._loss:
            if not self._reconnect(self._home):
                raise HerdsmanError(Code.UNAVAILABLE, fault) if (fault := self._home.read_fault()) else loss
            if (found := connect(self._home)).address.hub != self._hub.address.hub:
                raise HerdsmanError(
                    Code.CONFLICT, "Another hub has taken its place, with work of its own. Start again."
                )
            self._hub, self._loss = found, None
        return self._hub

    def call(self, command: str, /, **arguments: object) -> JsonObject:
        has_warned = False
        while True:
            hub = self.hub()
            try:
                return hub.call(command, **arguments)
            except HubSilentError:
                if not has_warned:
                    print("The hub does not answer, and may be frozen. Waiting for it.", file=sys.stderr)
                has_warned = True
            except (HubGoneError, RefusalError) as error:
                if isinstance(error, RefusalError) and (error.code is not Code.UNAVAILABLE or running_hub(self._home)):
                    raise
                self._loss = error


def wait_for_hub(home: Home) -> bool:
    """Wait until a hub runs. This starts none, which would resume work that the person has stopped."""
    while True:
        time.sleep(_POLL_SECONDS)
        if running_hub(home):
            return True
