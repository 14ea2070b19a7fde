"""Runs Herdsman's programs and asks its hub as another version would: by command line, files and HTTP alone."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from tests.rig.waiting import PATIENCE

# The variable that tells each program, and `herdsman connect`, where the program's settings are.
FOLDER_VARIABLES = {
    "claude": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "opencode": "OPENCODE_CONFIG_DIR",
    "gemini": "GEMINI_CLI_HOME",
    "pi": "PI_CODING_AGENT_DIR",
}

# Recorded files have these in place of the recording machine's paths.
RECORDED_PYTHON = "/opt/venv/bin/python"
RECORDED_PACKAGE = "/opt/venv/site-packages/herdsman"
RECORDED_ROOT = "/srv/example"
RECORDED_HOME = f"{RECORDED_ROOT}/home"


class User:
    """A person whose files, the hub's home included, are all below `root`."""

    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root), "HERDSMAN_HOME": str(self.home)}

    def run(self, *command, stdin="", **variables):
        where = {"cwd": self.root, "env": self.environment | variables}
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE, **where)

    def cli(self, *arguments, **variables):
        """Return each line of JSON that the command prints."""
        done = self.run(sys.executable, "-P", "-m", "herdsman", *arguments, "--json", **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    @contextmanager
    def hub(self):
        """Start a hub with the command line that released clients use, and yield the line that it prints."""
        command = [sys.executable, "-P", "-m", "herdsman.hub", "--json"]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, stdout=subprocess.PIPE) as hub:
            try:
                yield json.loads(hub.stdout.readline())
            finally:
                hub.terminate()

    def post(self, path, body, token=None):
        address = json.loads((self.home / "hub.json").read_text())
        headers = {
            "Authorization": f"Bearer {token or address['token']}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-11-25",
            "Herdsman-Pid": str(os.getpid()),
        }
        with closing(HTTPConnection("127.0.0.1", address["port"], timeout=PATIENCE)) as connection:
            connection.request("POST", path, json.dumps(body), headers)
            lines = (line.removeprefix(b"data:").strip() for line in connection.getresponse())
            return json.loads(next(line for line in lines if line.startswith(b"{")))


@contextmanager
def stdio_server(command, **where):
    """Start and initialize an MCP server, and yield a function that sends it a request and returns the result."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **where) as server:

        def ask(method, /, **params):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "test", "version": "1"})
        yield ask
