"""The agent program's side of a stdio bridge."""

import json

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def send(bridge, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)


def call(bridge, request, tool, **arguments):
    send(bridge, id=request, method="tools/call", params={"name": tool, "arguments": arguments})


def answer(bridge):
    return json.loads(bridge.stdout.readline())


def ask(bridge, method, **params):
    send(bridge, id=method, method=method, params=params)
    return answer(bridge)
