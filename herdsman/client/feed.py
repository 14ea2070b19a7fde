"""Asks the hub again and again, across its restarts."""

import time
from collections.abc import Callable

from herdsman.client.commands import Commands
from herdsman.client.connection import Connection, HubGoneError, RefusalError, running_hub
from herdsman.client.startup import connect
from herdsman.model.answers import JsonObject
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home

_LOOK_AGAIN_SECONDS = 0.5


class Feed(Commands):
    """For commands that only read, and so can be sent twice."""

    def __init__(self, home: Home, regain: Callable[[Home], bool]) -> None:
        """`regain` is called when the hub has gone, and says whether one runs again."""
        self._home = home
        self._regain = regain
        self._hub = connect(home)
        self._loss: HerdsmanError | None = None

    def hub(self) -> Connection:
        if loss := self._loss:
            if not self._regain(self._home):
                raise loss
            if (found := connect(self._home)).address.hub != self._hub.address.hub:
                raise HerdsmanError(
                    Code.CONFLICT, "Another hub has taken its place, with work of its own. Start again."
                )
            self._hub, self._loss = found, None
        return self._hub

    def call(self, command: str, /, **arguments: object) -> JsonObject:
        while True:
            hub = self.hub()
            try:
                return hub.call(command, **arguments)
            except (HubGoneError, RefusalError) as error:
                if isinstance(error, RefusalError) and (error.code is not Code.UNAVAILABLE or running_hub(self._home)):
                    raise
                self._loss = error


def await_hub(home: Home) -> bool:
    """A way to `regain` one that starts none, which would resume work that the person has stopped."""
    while True:
        time.sleep(_LOOK_AGAIN_SECONDS)
        if running_hub(home):
            return True
