"""One HTTP request to loopback.

Importing `http.client` takes as long as Python's own start. In HTTP/1.0 there is little for it to do, since a body is
simply all that comes before the connection closes.
"""

import errno
import os
import re
import socket
from collections.abc import Mapping
from typing import IO, NamedTuple

from herdsman.model.errors import Code, HerdsmanError

_NO_NETWORK = (errno.EPERM, errno.EACCES, errno.ENETUNREACH)
_LONGEST_HEADER_BYTES = 65_536


class NoLoopbackError(HerdsmanError):
    def __init__(self, cause: OSError) -> None:
        super().__init__(
            Code.UNAVAILABLE,
            f"This process cannot connect to loopback, where the hub listens ({cause}). A sandbox with no network, "
            "such as Codex's, does that. Call the tool over MCP, or ask to run this outside the sandbox.",
        )


class Response(NamedTuple):
    status: int
    is_event_stream: bool
    body: IO[bytes]


class HttpConnection:
    def __init__(self, port: int, timeout: float | None = None) -> None:
        """Connect, never through a proxy. `ConnectionError` means that no hub listens there now."""
        self.port = port
        try:
            self.socket = _connected(port, timeout)
        except OSError as error:
            # A sandbox with a loopback of its own refuses just as a hub that is restarting does.
            if error.errno in _NO_NETWORK or os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
                raise NoLoopbackError(error) from error
            raise
        self._answer = self.socket.makefile("rb")

    def request(self, method: str, path: str, headers: Mapping[str, str], body: bytes = b"") -> Response:
        """Raise `OSError` if the other side hangs up, or does not speak HTTP."""
        self.send(method, path, headers, body)
        return self.response()

    def send(self, method: str, path: str, headers: Mapping[str, str], body: bytes) -> None:
        fields = {"Host": f"127.0.0.1:{self.port}", "Content-Length": str(len(body)), **headers}
        lines = [f"{method} {path} HTTP/1.0", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        self.socket.sendall(b"\r\n".join(line.encode("unicode_escape") for line in lines) + body)

    def answers_in_time(self) -> bool:
        """Wait for the answer to begin, for as long as the timeout. This may be asked again."""
        try:
            self.socket.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return False
        return True

    def response(self) -> Response:
        status, *header_lines = list(iter(self._header_line, b"")) or [b""]
        if not (found := re.match(rb"http/1\.[01] ([0-9]{3})", status)):
            raise ConnectionError("The answer is not HTTP.")
        is_event_stream = any(line.startswith(b"content-type: text/event-stream") for line in header_lines)
        return Response(int(found[1]), is_event_stream, self._answer)

    def close(self) -> None:
        self._answer.close()
        self.socket.close()

    def _header_line(self) -> bytes:
        return self._answer.readline(_LONGEST_HEADER_BYTES).strip().lower()


def _connected(port: int, timeout: float | None) -> socket.socket:
    """Connect to loopback. `socket.create_connection` would load the codec for international host names."""
    with socket.socket() as sock:
        sock.settimeout(timeout)
        sock.connect(("127.0.0.1", port))
        return sock.dup()
