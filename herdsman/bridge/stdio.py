"""JSON-RPC over the standard streams, with a thread for each request."""

import json
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from herdsman.client.line import Line
from herdsman.model.errors import HerdsmanError
from herdsman.model.json_text import object_in

Message = dict[str, Any]

_PARSE_ERROR = -32700
METHOD_NOT_FOUND = -32601
_INTERNAL_ERROR = -32603
_LAST_ANSWERS_SECONDS = 2


@dataclass(frozen=True)
class Request:
    message: Message
    raw: bytes
    line: Line = field(default_factory=Line)  # it is hung up when the client cancels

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
        self._open: dict[str, Request] = {}  # by ID
        self._changed = threading.Condition()

    def serve(self, respond: Responder) -> None:
        """Until the input closes."""
        for raw in filter(bytes.strip, sys.stdin.buffer):
            if not (message := object_in(raw.decode("utf-8-sig", errors="replace"))):
                self.write(failure(None, _PARSE_ERROR, "That line is not a JSON-RPC message."))
            elif message.get("method") == "notifications/cancelled":
                self._close(object_at(message, "params").get("requestId"))
            elif "method" in message and "id" in message:  # a stateless hub has no use for the rest
                self._open[json.dumps(message["id"])] = request = Request(message, raw)
                threading.Thread(target=self._answer, args=(request, respond), daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: not self._open, _LAST_ANSWERS_SECONDS)
            self._changed.acquire()  # for good: a thread that wrote while Python exits would abort it

    def write(self, message: Message) -> None:
        with self._changed, suppress(BrokenPipeError):
            print(json.dumps(message), flush=True)

    def _answer(self, request: Request, respond: Responder) -> None:
        try:
            for reply in respond(request):
                self.write(reply)
        except HerdsmanError as error:
            if not request.line.hung_up.is_set():
                self.write(failure(request.message["id"], _INTERNAL_ERROR, error.message))
        finally:
            self._close(request.message["id"])

    def _close(self, request_id: object) -> None:
        with self._changed:
            if request := self._open.pop(json.dumps(request_id), None):
                request.line.hang_up()
            self._changed.notify()


def object_at(message: Message, key: str) -> Message:
    return value if isinstance(value := message.get(key), dict) else {}


def failure(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
