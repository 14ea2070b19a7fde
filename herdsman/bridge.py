"""The stdio bridge: relays MCP messages between standard streams and the hub's HTTP endpoint.

The hub speaks MCP and this only carries it, so it needs no SDK and starts at once.
"""

import http.client
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from herdsman.client.connection import HubGoneError, events_in, open_link, running_hub
from herdsman.client.startup import connect, ensure_hub
from herdsman.home import Home
from herdsman.model.environment import TOKEN
from herdsman.model.errors import HerdsmanError
from herdsman.model.json_text import object_in

Message = dict[str, Any]

_PARSE_ERROR = -32700
_INTERNAL_ERROR = -32603
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"  # where clients since 2026 put it, having no handshake
_LAST_ANSWERS_SECONDS = 2
_LOOK_AGAIN_SECONDS = 1
_BROKEN_LINK = (HerdsmanError, OSError, http.client.HTTPException, ValueError)


def serve_stdio(home: Home, newcomer: Mapping[str, object]) -> None:
    """As the session in the environment, else as a new one that lasts until the input closes."""
    if token := os.environ.get(TOKEN):
        _Bridge(home, token).relay()
        return
    joined = connect(home).ask("join", **newcomer, agent_pid=os.getppid())
    for farewell in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(farewell, lambda *_: sys.exit(0))
    try:
        _Bridge(home, joined["token"]).relay()
    finally:
        if running_hub(home):  # starting one would resume work that the person has stopped
            connect(home).ask("stop", session=joined["session"])


class _Bridge:
    def __init__(self, home: Home, token: str) -> None:
        self._home = home
        self._token = token
        self._version: str | None = None
        self._open: dict[str, socket.socket | None] = {}  # by request ID
        self._changed = threading.Condition()

    def relay(self) -> None:
        for line in filter(bytes.strip, sys.stdin.buffer):
            if not (message := object_in(line.decode("utf-8-sig", errors="replace"))):
                self._write(_failure(None, _PARSE_ERROR, "That line is not a JSON-RPC message."))
            elif message.get("method") == "notifications/cancelled":
                self._abandon(json.dumps(_params(message).get("requestId")))
            elif "method" in message and "id" in message:  # a stateless hub has no use for the rest
                self._open[json.dumps(message["id"])] = None
                threading.Thread(target=self._forward, args=(message, line), daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: not self._open, _LAST_ANSWERS_SECONDS)
            self._changed.acquire()  # for good: a thread that wrote while Python exits would abort it

    def _forward(self, request: Message, line: bytes) -> None:
        key = json.dumps(request["id"])
        try:
            for reply in self._exchange(request, line):
                if request["method"] == "initialize" and "result" in reply:
                    self._begin(reply["result"]["protocolVersion"])
                self._write(reply)
                if "method" not in reply:
                    return
            raise HubGoneError
        except _BROKEN_LINK as error:
            if key in self._open:
                cause = error if isinstance(error, HerdsmanError) else HubGoneError()
                self._write(_failure(request["id"], _INTERNAL_ERROR, cause.message))
        finally:
            self._abandon(key)

    def _begin(self, version: str) -> None:
        """A client with a handshake cannot ask for notifications over stdio, so the bridge asks for it."""
        first, self._version = self._version is None, version
        if first:
            listening = threading.Event()
            threading.Thread(target=self._relay_notifications, args=(listening,), daemon=True).start()
            listening.wait(_LAST_ANSWERS_SECONDS)

    def _relay_notifications(self, listening: threading.Event) -> None:
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "text/event-stream"}
        while True:
            with suppress(*_BROKEN_LINK), closing(self._connect_once_it_runs()) as link:
                link.request("GET", "/mcp", headers=headers)
                if (response := link.getresponse()).status == http.HTTPStatus.UNAUTHORIZED:
                    return
                for line in response:
                    listening.set()
                    if line.startswith(b"id:"):
                        headers["Last-Event-ID"] = line[3:].strip().decode()
                    elif line.startswith(b"data:"):
                        self._write(json.loads(line[5:]))
            time.sleep(_LOOK_AGAIN_SECONDS)

    def _exchange(self, request: Message, line: bytes) -> Iterator[Message]:
        only_listens = request["method"] == "subscriptions/listen"
        with closing(self._connect_once_it_runs() if only_listens else self._connect()) as link:
            with self._changed:
                if (key := json.dumps(request["id"])) not in self._open:
                    return
                self._open[key] = link.sock
            link.request("POST", "/mcp", line, self._headers(request))
            response = link.getresponse()
            if "event-stream" in response.getheader("Content-Type", ""):
                yield from events_in(response)
            elif "jsonrpc" in (reply := json.load(response)):
                yield reply | {"id": request["id"]}
            else:  # the gate turned it away
                yield _failure(request["id"], _INTERNAL_ERROR, reply["error"]["message"])

    def _connect(self) -> http.client.HTTPConnection:
        address = (self._home.is_held() and self._home.read_address()) or ensure_hub(self._home)
        try:
            return open_link(address.port)
        except ConnectionRefusedError:  # it is starting or stopping
            return open_link(ensure_hub(self._home).port)

    def _connect_once_it_runs(self) -> http.client.HTTPConnection:
        """Merely to listen is no reason to start a hub, which would resume work that the person has stopped."""
        while not (running_hub(self._home) and (address := self._home.read_address())):
            time.sleep(_LOOK_AGAIN_SECONDS)
        return open_link(address.port)

    def _headers(self, request: Message) -> dict[str, str]:
        params = _params(request)
        meta = params.get("_meta")
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": (isinstance(meta, dict) and meta.get(_VERSION_KEY)) or self._version,
            "Mcp-Method": request["method"],
            "Mcp-Name": params.get("name"),
        }
        return {name: value for name, value in headers.items() if isinstance(value, str) and value.isascii()}

    def _abandon(self, key: str) -> None:
        """Hang up, which tells the hub that nobody waits for this answer."""
        with self._changed:
            if link := self._open.pop(key, None):
                with suppress(OSError):
                    link.shutdown(socket.SHUT_RDWR)
            self._changed.notify()

    def _write(self, message: Message) -> None:
        with self._changed, suppress(BrokenPipeError):
            print(json.dumps(message), flush=True)


def _params(message: Message) -> Message:
    return params if isinstance(params := message.get("params"), dict) else {}


def _failure(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
