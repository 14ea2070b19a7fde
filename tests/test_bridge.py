import json
import subprocess

import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import refused, until


def send(bridge, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)


def call(bridge, request, tool, **arguments):
    send(bridge, id=request, method="tools/call", params={"name": tool, "arguments": arguments})


def answer(bridge):
    return json.loads(bridge.stdout.readline())


@pytest.fixture
def bridge(herd):
    bridge = herd.spawn("mcp", "--role", "manager", stdin=subprocess.PIPE)
    until(lambda: herd.ask("status")["sessions"])
    return bridge


@pytest.mark.parametrize("leave", [lambda bridge: None, subprocess.Popen.terminate], ids=["its input ends", "SIGTERM"])
def test_the_session_lasts_as_long_as_the_bridge(herd, bridge, leave):
    call(bridge, 1, "list_staff")
    assert answer(bridge)["result"]["structuredContent"]["work"] == []
    leave(bridge)
    assert outcome_of(bridge).returncode == 0
    assert herd.ask("status")["sessions"] == []


def test_a_wait_blocks_no_other_call_and_consumes_nothing_once_cancelled(herd, bridge):
    call(bridge, "wait", "wait_for_messages", timeout=600)
    call(bridge, "list", "list_staff")
    assert answer(bridge)["id"] == "list"
    send(bridge, method="notifications/cancelled", params={"requestId": "wait"})
    send(bridge, id="ping", method="ping")
    assert answer(bridge)["id"] == "ping"

    herd.join("lead").message_supervisor(message="Hello.")
    call(bridge, "again", "wait_for_messages")
    reply = answer(bridge)
    assert (reply["id"], reply["result"]["structuredContent"]["inbox"][0]["text"]) == ("again", "Hello.")


def test_it_goes_on_after_a_bad_line_and_a_restart_of_the_hub(herd, bridge):
    print("not JSON", file=bridge.stdin, flush=True)
    assert answer(bridge)["error"]["code"] == -32700
    herd.crash()
    call(bridge, 1, "list_staff")
    assert not answer(bridge)["result"].get("isError")


def test_nothing_below_the_agent_that_joined_can_approve_or_trust(herd, bridge):
    for command in (["approve", "a1", "--yes"], ["trust", "--yes"]):
        with refused("denied", "no-approval-below-an-agent"):
            herd.cli(*command)


def test_leaving_does_not_start_a_hub_that_was_stopped(herd, bridge):
    call(bridge, 1, "list_staff")
    answer(bridge)
    herd.stop_hub()
    assert outcome_of(bridge).returncode == 0
    assert not herd.home.is_held()


def test_the_seat_of_an_agent_that_was_killed_goes_to_the_next(herd):
    with subprocess.Popen(["sleep", "600"]) as agent:
        first = herd.join("manager", agent_pid=agent.pid)
        agent.kill()
    herd.join("manager")
    assert herd.row(first)["status"] == "ended"


@pytest.mark.parametrize("listen", [False, True], ids=["after a handshake", "on request"])
def test_listening_for_a_new_tool_list_outlasts_a_stop_of_the_hub(herd, bridge, listen):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    if not listen:
        send(bridge, id=1, method="initialize", params=hello)
        answer(bridge)
    herd.stop_hub()
    if listen:
        about = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        wanted = {"notifications": {"toolsListChanged": True}, "_meta": about}
        send(bridge, id=1, method="subscriptions/listen", params=wanted)
    herd.start_hub()
    if listen:
        assert answer(bridge)["method"] == "notifications/subscriptions/acknowledged"
    herd.ask("role", session="manager", role="lead")
    assert answer(bridge)["method"] == "notifications/tools/list_changed"
