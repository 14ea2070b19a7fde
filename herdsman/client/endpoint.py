"""Where a session's calls go, and with which token."""

import http.client
import os
import threading
import time
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from herdsman.client.connection import open_link
from herdsman.client.startup import PATIENCE_SECONDS, POLL_SECONDS, ensure_hub
from herdsman.home import Home
from herdsman.model.environment import TOKEN, URL
from herdsman.model.errors import Code, HerdsmanError


class Endpoint:
    def __init__(self, token: str, hub: Home | int) -> None:
        """A home's hub is started if need be. One that is known by its port alone can only be waited for."""
        self.token = token
        self._hub = hub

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
        return cls(token, _port_in(url) if url else Home.of_user())

    def connect(self, given_up: threading.Event) -> http.client.HTTPConnection:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return open_link(port := self._port())
            except ConnectionError as error:  # it may be restarting, and nothing has been sent
                if given_up.wait(POLL_SECONDS) or time.monotonic() > deadline:
                    message = f"No hub listens on port {port}. `herdsman hub start` starts it, and prints its URL."
                    raise HerdsmanError(Code.UNAVAILABLE, message) from error
            except OSError as error:
                raise HerdsmanError(Code.UNAVAILABLE, f"Cannot reach the hub: {error}. Nothing was sent.") from error

    def _port(self) -> int:
        return ensure_hub(self._hub).port if isinstance(self._hub, Home) else self._hub


def _port_in(url: str) -> int:
    """A hub listens on loopback only, so any other host would merely learn the token."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost") and parts.port:
            return parts.port
    message = f"`{url}` is no hub's URL. Give the http://127.0.0.1:PORT/mcp that `herdsman hub status` prints, or none."
    raise HerdsmanError(Code.INVALID_ARGUMENT, message)
