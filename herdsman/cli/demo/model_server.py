"""Serves a scripted model over the part of OpenAI's Chat Completions API that the built-in harness uses."""

import json
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Literal

BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    """A prompt (`user`), an earlier reply (`assistant`) or the result of one tool call (`tool`)."""

    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: Sequence[ToolCall] = ()


@dataclass(frozen=True)
class Request:
    """What the model is shown: its system prompt, the conversation so far and the names of its tools."""

    system: str
    messages: Sequence[Message]
    tools: Sequence[str]


@dataclass(frozen=True)
class Reply:
    """What the model says next. A reply with no tool calls ends the turn."""

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "The script asked for this failure."


Script = Callable[[Request], Reply | Failure]


@contextmanager
def serve_model(script: Script) -> Iterator[str]:
    """Serve `script` on a free loopback port, and yield the value for `OPENAI_BASE_URL`.

    Each request calls the script on a thread of its own, so the script may block. An exception becomes HTTP 500.
    """
    with _Server(script) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/v1"
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingTCPServer):
    """A plain TCP server, since `ThreadingHTTPServer` looks up its own host name, which can take seconds."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A harness that is cancelled or ended hangs up before its reply.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/v1/chat/completions":
            self._fail(Failure(HTTPStatus.NOT_FOUND, f"Only Chat Completions is served, not {self.path}."))
            return
        try:
            body = json.loads(content)
            answer = self.server.script(_parse_request(body))
        except Exception as error:
            answer = Failure(HTTPStatus.INTERNAL_SERVER_ERROR, f"The script failed: {error!r}")
        if isinstance(answer, Failure):
            self._fail(answer)
        else:
            self._send(HTTPStatus.OK, _completion(answer, body["model"], len(content) // BYTES_PER_TOKEN))

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Log nothing, since the terminal belongs to the program that runs the server."""

    def _fail(self, failure: Failure) -> None:
        self._send(failure.status, {"error": {"message": failure.message}})

    def _send(self, status: int, body: Mapping[str, Any]) -> None:
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Should-Retry", "false")  # otherwise OpenAI's client waits and retries twice
        self.end_headers()
        self.wfile.write(content)


def _parse_request(body: Mapping[str, Any]) -> Request:
    return Request(
        system="\n\n".join(message["content"] for message in body["messages"] if message["role"] == "system"),
        messages=[_parse_message(message) for message in body["messages"] if message["role"] != "system"],
        tools=[tool["function"]["name"] for tool in body.get("tools", ())],
    )


def _parse_message(message: Mapping[str, Any]) -> Message:
    functions = [call["function"] for call in message.get("tool_calls", ())]
    calls = tuple(ToolCall(function["name"], json.loads(function["arguments"])) for function in functions)
    return Message(message["role"], message.get("content") or "", calls)


def _completion(reply: Reply, model: str, prompt_tokens: int) -> dict[str, Any]:
    calls = [
        {
            "id": f"call_{uuid.uuid4().hex}",
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(dict(call.arguments))},
        }
        for call in reply.tool_calls
    ]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    completion_tokens = len(json.dumps(message)) // BYTES_PER_TOKEN
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    }
