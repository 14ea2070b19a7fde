"""An ACP agent that runs the last message of each prompt as a script, and answers with its status and output."""

import json
import re
import subprocess
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request, result = json.loads(line), {}
    match request["method"]:
        case "initialize":
            result = {"protocolVersion": 1, "agentCapabilities": {"mcpCapabilities": {"http": True}}}
        case "session/new":
            result = {"sessionId": "only"}
        case "session/prompt":
            prompt = request["params"]["prompt"][0]["text"]
            script = re.findall(r"^<message [^\n]*>\n(.*?)\n</message>$", prompt, re.MULTILINE | re.DOTALL)[-1]
            done = subprocess.run(["/bin/sh", "-c", script], input="", capture_output=True, text=True, check=False)
            text = json.dumps({"status": done.returncode, "output": done.stdout + done.stderr})
            update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
            send(method="session/update", params={"sessionId": "only", "update": update})
            result = {"stopReason": "end_turn"}
    if "id" in request:
        send(id=request["id"], result=result)
