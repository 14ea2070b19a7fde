"""JSON-RPC over the standard streams, with a thread for each request."""

import json
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from herdsman.client.mcp import CancellableConnection
from herdsman.model.errors import HerdsmanError
from herdsman.model.fixed_limits import KIB, REQUEST_BYTES, request_too_large
from herdsman.model.json_text import object_in

Message = dict[str, Any]

_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
_INTERNAL_ERROR = -32603
_LAST_ANSWERS_SECONDS = 2
_PIECE_BYTES = 64 * KIB
# A client waits for an answer with its request's ID, which stands before the `params` or after them.
_ID = rb'"id"\s*:\s*(-?(?:0|[1-9][0-9]{0,17})|"[\w.:-]*")'
_ID_FIRST = re.compile(rb"[^{]*\{[^{]*?" + _ID)
_ID_LAST = re.compile(_ID + rb"[^{}]*\}\s*\Z")


class Request(NamedTuple):
    message: Message
    raw: bytes
    connection: CancellableConnection  # it is hung up when the client cancels

    @property
    def key(self) -> str:
        return json.dumps(self.message["id"])

    @property
    def method(self) -> str:
        return str(self.message["method"])

    @property
    def params(self) -> Message:
        return object_at(self.message, "params")

    @property
    def arguments(self) -> Message:
        return object_at(self.params, "arguments")

    def calls(self, tool: str) -> bool:
        return self.method == "tools/call" and self.params.get("name") == tool

    def answer(self, **result: object) -> Message:
        return {"jsonrpc": "2.0", "id": self.message["id"], "result": {"resultType": "complete", **result}}


Responder = Callable[[Request], Iterable[Message]]


class Stdio:
    def __init__(self) -> None:
        self._open: dict[str, Request] = {}  # by key
        self._changed = threading.Condition()

    def serve(self, respond: Responder) -> None:
        """Answer requests until the input closes."""
        for raw in filter(bytes.strip, self._lines()):
            if not (message := object_in(raw.decode("utf-8-sig", errors="replace"))):
                self.write(failure(None, _PARSE_ERROR, "That line is not a JSON-RPC message."))
            elif message.get("method") == "notifications/cancelled":
                if request := self._open.get(json.dumps(object_at(message, "params").get("requestId"))):
                    self._close(request)
            elif "method" in message and "id" in message:  # a stateless hub has no use for the rest
                request = Request(message, raw, CancellableConnection())
                with self._changed:
                    self._open[request.key] = request
                threading.Thread(target=self._answer, args=(request, respond), daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: not self._open, _LAST_ANSWERS_SECONDS)
            self._changed.acquire()  # for good: a thread that wrote while Python exits would abort it

    def write(self, message: Message) -> None:
        with self._changed, suppress(BrokenPipeError):
            print(json.dumps(message), flush=True)

    def _lines(self) -> Iterator[bytes]:
        """Yield the input's lines. A line over the limit is refused, and skipped a piece at a time."""
        while line := sys.stdin.buffer.readline(REQUEST_BYTES + 1):
            if len(line) <= REQUEST_BYTES or line.endswith(b"\n"):
                yield line
                continue
            first, last = line[:_PIECE_BYTES], line[-_PIECE_BYTES:]
            while not last.endswith(b"\n") and (piece := sys.stdin.buffer.readline(_PIECE_BYTES)):
                last = (last + piece)[-_PIECE_BYTES:]
            found = _ID_FIRST.match(first) or _ID_LAST.search(last)
            self.write(failure(found and json.loads(found[1]), _INVALID_REQUEST, request_too_large().message))

    def _answer(self, request: Request, respond: Responder) -> None:
        try:
            for reply in respond(request):
                self.write(reply)
        except HerdsmanError as error:
            if not request.connection.hung_up.is_set():
                self.write(failure(request.message["id"], _INTERNAL_ERROR, error.message))
        finally:
            self._close(request)

    def _close(self, request: Request) -> None:
        request.connection.hang_up()
        with self._changed:
            if self._open.get(request.key) is request:  # a client that has its answer may have used the ID again
                del self._open[request.key]
            self._changed.notify()


def object_at(message: Message, key: str) -> Message:
    return value if isinstance(value := message.get(key), dict) else {}


def failure(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
