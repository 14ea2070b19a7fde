"""Carries a session's requests to the hub, and rides out a restart of it."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http import HTTPStatus

from herdsman.client.bridge.stdio import Message, Request, object_at
from herdsman.client.connection import HubGoneError, credentials
from herdsman.client.endpoint import Endpoint
from herdsman.client.mcp import CancellableConnection, replies_in
from herdsman.client.startup import START_TIMEOUT_SECONDS
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import WAIT_SECONDS

_WAIT = "wait_for_messages"
_CHANGE_NOTHING = ("initialize", "server/discover", "ping", "tools/list")
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"  # where clients since 2026 put it, having no handshake
_FIRST_EVENT_SECONDS = 2
_RETRY_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 10**9


class Relay:
    def __init__(self, endpoint: Endpoint, notify: Callable[[Message], None]) -> None:
        self._endpoint = endpoint
        self._notify = notify
        self._version: str | None = None

    def respond(self, request: Request) -> Iterator[Message]:
        if request.calls(_WAIT) and (seconds := _timeout_of(request)) is not None:
            return self._repeat(request, time.monotonic() + seconds)
        if request.method in _CHANGE_NOTHING:
            return self._start_and_repeat(request)
        return self._send(request, wait_until=math.inf if request.method == "subscriptions/listen" else None)

    def _start_and_repeat(self, request: Request) -> Iterator[Message]:
        try:
            yield from self._send(request, wait_until=None)
        except HubGoneError:
            yield from self._repeat(request, time.monotonic() + START_TIMEOUT_SECONDS)

    def _repeat(self, request: Request, deadline: float) -> Iterator[Message]:
        """Ask whichever hub runs by then, until one answers."""
        while time.monotonic() + _RETRY_SECONDS < deadline:
            with suppress(HubGoneError):
                for reply in self._send(request, deadline):
                    if _says_unavailable(reply):  # as a hub that is being stopped does
                        raise HubGoneError
                    yield reply
                return
            if request.connection.hung_up.wait(_RETRY_SECONDS):
                return
        yield from self._send(request, deadline)

    def _send(self, request: Request, wait_until: float | None) -> Iterator[Message]:
        with request.connection.open(self._endpoint, wait_until) as connection:
            body = _ending_at(wait_until, request) if wait_until and request.calls(_WAIT) else request.raw
            response = connection.request(
                "POST", "/mcp", self._headers(request) | credentials(self._endpoint.token), body
            )
            for reply in replies_in(response, self._endpoint):
                if request.method == "initialize" and "result" in reply:
                    self._begin(reply["result"]["protocolVersion"])
                yield reply if "method" in reply else reply | {"id": request.message["id"]}

    def _headers(self, request: Request) -> dict[str, str]:
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": object_at(request.params, "_meta").get(_VERSION_KEY) or self._version,
            "Mcp-Method": request.method,
            "Mcp-Name": request.params.get("name"),
        }
        return {name: value for name, value in headers.items() if isinstance(value, str) and value.isascii()}

    def _begin(self, version: str) -> None:
        """Note the protocol's version, and listen for notifications, which a client cannot ask for over stdio."""
        first, self._version = self._version is None, version
        if first:
            listening = threading.Event()
            threading.Thread(target=self._relay_notifications, args=(listening,), daemon=True).start()
            listening.wait(_FIRST_EVENT_SECONDS)

    def _relay_notifications(self, listening: threading.Event) -> None:
        headers = credentials(self._endpoint.token) | {"Accept": "text/event-stream"}
        while True:
            with (
                suppress(HerdsmanError),
                CancellableConnection().open(self._endpoint, wait_until=math.inf) as connection,
            ):
                if (response := connection.request("GET", "/mcp", headers)).status == HTTPStatus.UNAUTHORIZED:
                    return
                for line in response.body:
                    listening.set()
                    if line.startswith(b"id:"):
                        headers["Last-Event-ID"] = line[3:].strip().decode()
                    elif line.startswith(b"data:"):
                        self._notify(json.loads(line[5:]))
            time.sleep(_RETRY_SECONDS)


def _timeout_of(wait: Request) -> float | None:
    """Return a wait's timeout, or None if it is invalid and so the hub's to refuse."""
    timeout = wait.arguments.get("timeout", WAIT_SECONDS)
    return min(timeout, _LONGEST_WAIT_SECONDS) if type(timeout) in (int, float) and timeout >= 0 else None


def _ending_at(deadline: float, wait: Request) -> bytes:
    arguments = wait.arguments | {"timeout": max(0, deadline - time.monotonic())}
    return json.dumps(wait.message | {"params": wait.params | {"arguments": arguments}}).encode()


def _says_unavailable(reply: Message) -> bool:
    match reply:
        case {"result": {"structuredContent": {"error": {"code": Code.UNAVAILABLE}}}}:
            return True
    return False
