"""An ACP agent with a script for a model. It writes all that it hears and does into a journal, for the audit.

As a Lead it commits a file, and its task may ask it to break the check or to start an Agent. It needs no library.
"""

import fcntl
import http.client
import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

FOLDER, THINKING_SECONDS = Path(sys.argv[1]), float(sys.argv[2])
SESSION = os.environ["HERDSMAN_SESSION"]


def note(event, **details):
    with (FOLDER / "journal").open("ab", buffering=0) as journal:
        journal.write(json.dumps({"event": event, "session": SESSION, **details}).encode() + b"\n")


def call(tool, **arguments):
    """Call one of the hub's tools. Return None if it refuses, or if the hub has gone."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {
        "Authorization": f"Bearer {os.environ['HERDSMAN_TOKEN']}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    link = http.client.HTTPConnection(urlsplit(os.environ["HERDSMAN_URL"]).netloc)
    with closing(link), suppress(OSError, http.client.HTTPException, StopIteration, KeyError, ValueError):
        link.request("POST", "/mcp", json.dumps(request), headers)
        reply = next(line for line in link.getresponse() if line.startswith(b"data:"))
        answer = json.loads(reply[5:])["result"]["structuredContent"]
        hear(answer.get("inbox", []))
        return None if "error" in answer else answer
    return None


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.strip()


def patiently(change, *arguments):
    """Change the worktree, and try again while the disk is full, as a model would."""
    for _ in range(300):
        with suppress(OSError, subprocess.CalledProcessError):
            return change(*arguments)
        time.sleep(0.1)
    return change(*arguments)


def write(name):
    patiently(Path(name).write_text, name)
    note("wrote", name=name)


def commit():
    for lock in ("index.lock", "HEAD.lock", f"{git('symbolic-ref', 'HEAD')}.lock"):  # of its own last process
        Path(git("rev-parse", "--git-path", lock)).unlink(missing_ok=True)
    if git("status", "--porcelain"):
        git("add", "--all")
        git("commit", "--message", "Work")
        note("committed", commit=git("rev-parse", "HEAD"))


def hear(messages):
    for message in messages:
        note("heard", **{**message, "sender": message.get("session"), "session": SESSION})
    for message in messages:
        if message["kind"] == "task":
            begin(*message["text"].split())
        elif message["kind"] == "integration":
            for flaw in Path().glob("*.bad"):
                flaw.unlink()


def begin(name, *options):
    write(f"{name}.txt")
    if "flawed" in options:
        Path(f"{name}.bad").touch()
    if "agent" in options and (owned := call("list_agents")) and not (owned["agents"] or owned["finished"]):
        call("delegate_agent", definition="implementer", task=f"{name}-part")


def take_turn(prompt):
    found = re.findall(r"^(<message [^\n]*>)\n(.*?)\n</message>$", prompt, re.MULTILINE | re.DOTALL)
    hear([{**ElementTree.fromstring(f"{head}</message>").attrib, "text": text} for head, text in found])
    time.sleep(THINKING_SECONDS)
    if sent := call("message_supervisor", message=(text := f"progress-{uuid.uuid4()}")):  # so it is a Lead
        note("accepted", id=sent["id"], text=text)
        patiently(commit)
    return f"report-{uuid.uuid4()}"


def provider_error():
    with suppress(FileNotFoundError):
        return json.loads((FOLDER / "provider-error").read_text())
    return None


def leave_a_server():
    """Start a daemon that holds the session's lock, so that the next process notices if this one's tree is left."""
    lock = os.open(FOLDER / f"{SESSION}.lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note("overlapped")
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.Popen(["sleep", "900"], pass_fds=[lock], start_new_session=True, **quiet)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def serve():
    for request in map(json.loads, sys.stdin):
        match request["method"]:
            case "initialize":
                able = {"loadSession": True, "mcpCapabilities": {"http": True}}
                send(id=request["id"], result={"protocolVersion": 1, "agentCapabilities": able})
            case "session/new" | "session/load":
                send(id=request["id"], result={"sessionId": SESSION})
            case "session/prompt" if error := provider_error():
                note("refused")
                send(id=request["id"], error=error)
            case "session/prompt":
                note("prompted")
                content = {"type": "text", "text": take_turn(request["params"]["prompt"][0]["text"])}
                update = {"sessionUpdate": "agent_message_chunk", "content": content}
                send(method="session/update", params={"sessionId": SESSION, "update": update})
                send(id=request["id"], result={"stopReason": "end_turn"})


if __name__ == "__main__":
    leave_a_server()
    serve()
