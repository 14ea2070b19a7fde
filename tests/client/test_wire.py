"""What a real hub cannot be made to do on cue."""

import asyncio
import errno
import http.server
import json
import os
import socket
import threading

import pytest

from herdsman import AsyncClient, Client
from tests.rig.waiting import refused, until

PROGRESS = {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": 1, "progress": 1}}
RESULT = {"jsonrpc": "2.0", "id": 1, "result": {"structuredContent": {"hub": "played"}}}


class Streams(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        events = "".join(f"event: message\r\ndata: {json.dumps(event)}\r\n\r\n" for event in self.server.events)
        self.wfile.write(f": ping\r\n\r\ndata:\r\n\r\n{events}".encode())


@pytest.fixture
def server():
    with http.server.HTTPServer(("127.0.0.1", 0), Streams) as server:
        server.requests, server.events, server.url = [], [], f"http://127.0.0.1:{server.server_port}/mcp"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_progress_before_the_result_is_skipped(server):
    server.events = [PROGRESS, PROGRESS, RESULT]
    assert Client(token="secret", url=server.url).call("any") == {"hub": "played"}


def test_a_call_whose_answer_breaks_off_is_not_sent_again(server):
    server.events = [PROGRESS]
    with refused("unavailable", "went away"):
        Client(token="secret", url=server.url).call("any")
    assert len(server.requests) == 1


def test_another_program_on_the_port_is_not_taken_for_the_hub(server):
    server.events = [{"greeting": "Hello."}]
    with refused("unavailable", "is no hub"):
        Client(token="secret", url=server.url).call("any")


def test_a_proxy_in_the_environment_gets_nothing(manager, repo, server):
    os.environ.update(dict.fromkeys(["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"], server.url))
    Client(token=manager.token).list_staff()
    asyncio.run(AsyncClient(token=manager.token, url=manager.url).list_staff())
    assert server.requests == []


@pytest.mark.anyio
async def test_a_call_that_is_cancelled_while_it_connects_is_never_sent(server, monkeypatch):
    connecting, cancelled, connect, threads = threading.Event(), threading.Event(), socket.socket.connect, []

    def slow_connect(link, address):
        threads.append(threading.current_thread())
        connecting.set()
        cancelled.wait()
        connect(link, address)

    monkeypatch.setattr(socket.socket, "connect", slow_connect)
    call = asyncio.create_task(AsyncClient(token="secret", url=server.url).call("any"))
    await asyncio.to_thread(connecting.wait)
    call.cancel()
    await asyncio.wait([call])
    cancelled.set()
    until(lambda: not threads[0].is_alive())
    assert server.requests == []


@pytest.mark.parametrize(
    ("number", "marks"), [(errno.EPERM, {}), (errno.ECONNREFUSED, {"CODEX_SANDBOX_NETWORK_DISABLED": "1"})]
)
def test_a_sandbox_with_no_loopback_is_named_at_the_first_try(manager, repo, monkeypatch, number, marks):
    tries = []

    def deny(link, address):
        tries.append(address)
        raise OSError(number, os.strerror(number))

    os.environ.update(marks)
    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "connect", deny)
        for url in (manager.url, None):
            with refused("unavailable", "loopback", "sandbox"):
                Client(token=manager.token, url=url).list_staff()
        with refused("unavailable", "loopback", "sandbox"), Client.join("chief"):
            pass
    assert len(tries) == 3
