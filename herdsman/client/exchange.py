"""One call of a tool, over MCP, on a connection of its own."""

import http.client
import json
import socket
import threading
from collections.abc import Mapping
from contextlib import closing, suppress

from herdsman.client.connection import HubGoneError, RefusalError, credentials, events_in
from herdsman.client.endpoint import Endpoint
from herdsman.model.answers import CODE_MODE_HEADER, Answer
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.limits import REQUEST_BYTES

_HEADERS = {
    "Content-Type": b"application/json",
    "Accept": b"application/json, text/event-stream",
    "MCP-Protocol-Version": b"2025-11-25",
    CODE_MODE_HEADER: b"1",
}
_BAD_REQUEST = (-32700, -32600, -32602)  # JSON-RPC's codes


class Exchange:
    def __init__(self, endpoint: Endpoint, tool: str, arguments: Mapping[str, object]) -> None:
        self._endpoint = endpoint
        self._request = _encode(tool, arguments)
        self._socket: socket.socket | None = None
        self._hung_up = threading.Event()
        self._lock = threading.Lock()  # or a socket could close, and its number be reused, as it is shut down

    def run(self) -> Answer:
        """Send the call, once, and wait for its result."""
        with closing(self._endpoint.connect(self._hung_up)) as link:
            self._socket = link.sock
            try:
                if self._hung_up.is_set():
                    raise HubGoneError
                link.request("POST", "/mcp", self._request, _HEADERS | credentials(self._endpoint.token))
                return _result_in(_read_reply(link.getresponse()))
            except (OSError, http.client.HTTPException, ValueError) as error:
                raise HubGoneError from error
            except (KeyError, TypeError) as error:
                message = f"What answers on port {link.port} is no hub. `herdsman hub status` prints the hub's URL."
                raise HerdsmanError(Code.UNAVAILABLE, message) from error
            finally:
                with self._lock:
                    self._socket = None

    def hang_up(self) -> None:
        """From another thread, tell the hub that nobody waits any more. A call that is still unsent stays so."""
        self._hung_up.set()
        with self._lock, suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


def _encode(tool: str, arguments: Mapping[str, object]) -> bytes:
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    try:
        encoded = json.dumps(request, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        message = f"The arguments of {tool} are not JSON: {error}. Give strings, finite numbers and lists."
        raise HerdsmanError(Code.INVALID_ARGUMENT, message) from error
    if len(encoded) > REQUEST_BYTES:  # the hub would hang up before it could be heard to say so
        raise HerdsmanError(Code.TOO_LARGE, "A request may have 8 MiB at most. Send long texts as `files`.")
    return encoded


def _read_reply(response: http.client.HTTPResponse) -> Answer:
    if "event-stream" not in response.getheader("Content-Type", ""):
        return dict(json.load(response))
    replies = (event for event in events_in(response) if "method" not in event)  # the others tell of progress
    if not (reply := next(replies, None)):
        raise HubGoneError
    return dict(reply)


def _result_in(reply: Answer) -> Answer:
    if "jsonrpc" not in reply:  # the gate turned it away
        raise RefusalError(reply)
    if error := reply.get("error"):
        if error["code"] in _BAD_REQUEST:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"The hub could not read the call: {error['message']}")
        raise HubGoneError
    answer: Answer = reply["result"]["structuredContent"]
    if "error" in answer:
        raise RefusalError(answer)
    return answer
