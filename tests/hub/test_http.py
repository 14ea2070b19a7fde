import http.client
import json
from contextlib import closing

from herdsman.model.fixed_limits import REQUEST_BYTES

PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
MCP = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
ELSEWHERE = {"Origin": "https://example.invalid"}
OVERSIZED = {"Content-Length": str(REQUEST_BYTES + 1)}


def send(herd, method, path, token, body=b"{}", headers=()):
    """Return the status, and the error's code if the answer is an error."""
    with closing(http.client.HTTPConnection("127.0.0.1", herd.home.read_address().port)) as connection:
        connection.request(method, path, body, {"Authorization": f"Bearer {token}", **dict(headers)})
        response = connection.getresponse()
        text = response.read()
    is_json = response.headers["Content-Type"] == "application/json"
    return response.status, json.loads(text).get("error", {}).get("code") if is_json else None


def test_each_route_serves_its_own_callers_and_methods_and_all_else_is_not_found(herd, manager):
    person = herd.home.read_address().token
    assert send(herd, "POST", "/api/status", person) == (200, None)
    assert send(herd, "POST", "/api/no/such", person) == (200, "not_found")
    assert send(herd, "POST", "/api/status", person, b"[]") == (400, "invalid_argument")
    for path in ("/mcp", "/mcp/"):
        assert send(herd, "POST", path, manager.token, PING, MCP) == (200, None)
        assert send(herd, "POST", path, person, PING, MCP) == (404, "not_found")
    for method, path in [
        ("GET", "/api/status"),
        ("POST", "/api"),
        ("GET", "/.well-known/x"),
        ("POST", "/mcp/x"),
        ("OPTIONS", "*"),
    ]:
        assert send(herd, method, path, manager.token) == (404, "not_found"), path


def test_origin_then_token_then_size_are_checked_on_every_path(herd, manager):
    for path in ("/mcp", "/api/status", "/unknown"):
        assert send(herd, "POST", path, "wrong", b"", ELSEWHERE | OVERSIZED) == (403, "denied")
        assert send(herd, "POST", path, "wrong", b"", OVERSIZED) == (401, "denied")
        assert send(herd, "POST", path, manager.token, b"", OVERSIZED) == (413, "too_large")


def test_a_body_that_declares_no_length_has_the_same_limit(herd):
    chunks = iter([b" " * REQUEST_BYTES, b"{}"])
    assert send(herd, "POST", "/api/status", herd.home.read_address().token, chunks) == (413, "too_large")
