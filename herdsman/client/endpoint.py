"""Where a session's calls go, and with which token."""

import os
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Self
from urllib.parse import urlsplit

from herdsman.client.connection import RefusalError, running_hub
from herdsman.client.http import HttpConnection
from herdsman.client.startup import POLL_SECONDS, START_TIMEOUT_SECONDS, ensure_hub, revive
from herdsman.model.answers import JsonObject
from herdsman.model.environment import HOME, TOKEN, URL
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home

_LONGEST_PAUSE_SECONDS = 0.5


class Endpoint:
    def __init__(self, token: str, hub: Home | int) -> None:
        """`hub` is a home, whose hub is started if need be, or a port, whose hub can only be waited for."""
        self.token = token
        self._hub = hub
        self._first_address = hub.read_address() if isinstance(hub, Home) else None

    @classmethod
    def resolve(cls, token: str | None, url: str | None) -> Self:
        """Take what is not given from the environment."""
        if not (token := os.environ.get(TOKEN) if token is None else token):
            raise HerdsmanError(
                Code.DENIED,
                f"Tools are called as a session, and there is no token for one. Set {TOKEN} to the token that "
                "`herdsman join ROLE` prints, or in Python use `Client.join(ROLE)`.",
            )
        url = url or os.environ.get(URL)
        return cls(token, port_in(url) if url else Home.of_user())

    def connect(self, given_up: threading.Event, wait_until: float | None = None) -> HttpConnection:
        """Connect to the hub, and start it or wait for it if need be, until `given_up` is set.

        With `wait_until`, a monotonic time, this starts only a hub that died, and none that the person stopped.
        """
        deadline = time.monotonic() + START_TIMEOUT_SECONDS if wait_until is None else wait_until
        pause = POLL_SECONDS
        while True:
            try:
                with suppress(ConnectionError):  # it may be restarting, and nothing has been sent
                    if port := self._port(start=wait_until is None):
                        return HttpConnection(port)
            except OSError as error:
                raise HerdsmanError(Code.UNAVAILABLE, f"Cannot reach the hub: {error}. Nothing was sent.") from error
            if time.monotonic() >= deadline or given_up.wait(pause):
                message = f"No hub runs {self._location}. `herdsman hub start` starts it, and prints its URL."
                raise HerdsmanError(Code.UNAVAILABLE, message)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def refusal(self, status: int, answer: JsonObject) -> RefusalError:
        """Make the error for a request that the hub refused over HTTP. A 401 may be a token of another hub."""
        if status == HTTPStatus.UNAUTHORIZED:
            answer["error"]["message"] = (
                f"This token belongs to no live session of the hub {answer['hub']} {self._location}. If it is another "
                f"hub's, point {URL} or {HOME} at that one. If its session has ended, join anew."
            )
        return RefusalError(answer)

    @property
    def _location(self) -> str:
        return f"in {self._hub.path}" if isinstance(self._hub, Home) else f"on port {self._hub}"

    def _port(self, *, start: bool) -> int | None:
        if not isinstance(home := self._hub, Home):
            return home
        first, address = self._first_address, home.read_address()
        if not address and home.is_held():  # the hub writes it again
            return None
        if first and not (address and address.hub == first.hub):
            message = (
                f"This session is of the hub {first.hub}, and that is no longer the hub {self._location}: the home was "
                "emptied or replaced. Join anew. For an agent program, that is to restart its MCP server."
            )
            raise HerdsmanError(Code.DENIED, message)
        if start:
            return ensure_hub(home).port
        runs = running_hub(home) or (home.has_died() and revive(home))
        return address.port if runs and (address := home.read_address()) else None


def port_in(url: str) -> int:
    """Return the port of a hub's URL. Refuse any host but loopback, which would only learn the token."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost") and parts.port:
            return parts.port
    message = f"`{url}` is no hub's URL. Give the http://127.0.0.1:PORT/mcp that `herdsman hub status` prints, or none."
    raise HerdsmanError(Code.INVALID_ARGUMENT, message)
