import socket
import threading
from contextlib import contextmanager

import pytest

from herdsman.client.connection import Connection
from herdsman.settings.home import Address
from tests.rig.waiting import refused


@contextmanager
def answering(reply, token="secret"):
    """A connection to a server that has one reply, and the lines of the request's head."""
    head = []

    def serve():
        with server.accept()[0] as link, link.makefile("rb") as request:
            head.extend(iter(request.readline, b"\r\n"))
            request.read(len(b"{}"))
            link.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield Connection(Address("hub", server.getsockname()[1], token)), head


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"", "went away"),
        (b"SSH-2.0-OpenSSH\r\n", "went away"),
        (b"HTTP/1.1 200 OK\r\ncontent-le", "went away"),
        (b'HTTP/1.1 200 OK\r\n\r\n{"hub": "a', "went away"),
        (b"HTTP/1.1 500 Oops\r\n\r\nInternal Server Error", "hub.log"),
    ],
)
def test_an_answer_that_is_not_whole_is_an_error(reply, words):
    with answering(reply) as (connection, _), refused("unavailable", words):
        connection.status()


def test_a_line_break_in_a_header_starts_no_other():
    with answering(b'HTTP/1.1 200 OK\r\n\r\n{"hub": "a"}', token="é\r\nOther: 1") as (connection, head):
        assert connection.status() == {"hub": "a"}
    assert b"Authorization: Bearer \\xe9\\r\\nOther: 1\r\n" in head
