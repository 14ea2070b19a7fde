"""An ACP agent that does next to nothing, and reports the moment that it hears each request.

It runs with the standard library alone. Asked to stream, it speaks and calls tools until it is ended.
"""

import itertools
import json
import os
import socket
import sys
import time

STREAM = "Stream on."
_CHUNKS_A_SECOND = 50
_ANSWERS: dict[str, dict[str, object]] = {
    "initialize": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}},
    "session/new": {"sessionId": "only"},
    "session/prompt": {"stopReason": "end_turn"},
}


def main() -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as stage:
        for line in sys.stdin:
            heard, request = time.monotonic(), json.loads(line)
            if request["method"] == "session/prompt":
                stage.sendto(f"{os.environ['HERDSMAN_SESSION']} {heard}".encode(), sys.argv[1])
                if STREAM in line:
                    _stream()
                _say("Done.")
            if "id" in request:
                _write(id=request["id"], result=_ANSWERS.get(request["method"], {}))


def _stream() -> None:
    for call in itertools.count():
        for chunk in range(_CHUNKS_A_SECOND):
            _say(f"word{chunk} ")
            time.sleep(1 / _CHUNKS_A_SECOND)
        _update(sessionUpdate="tool_call", toolCallId=str(call), title=f"pytest tests/test_{call}.py")
        _update(sessionUpdate="tool_call_update", toolCallId=str(call), status="completed")


def _say(text: str) -> None:
    _update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": text})


def _update(**update: object) -> None:
    _write(method="session/update", params={"sessionId": "only", "update": update})


def _write(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    main()
