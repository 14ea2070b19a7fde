"""Finds the hub, or starts it: one, however many commands ask at once."""

import fcntl
import json
import os
import sys
import time

from herdsman.client.connection import Connection, RefusalError, running_hub
from herdsman.home import Address, Home, open_private
from herdsman.model.environment import HOME, TOKEN, inheritable
from herdsman.model.errors import Code, HerdsmanError

# -P: a folder named herdsman in the current one must not stand in for the package.
HUB_COMMAND = [sys.executable, "-P", "-m", "herdsman.hub"]
# Runs a command as nobody's child. As OpenCode exits, it ends all that is below its MCP servers.
_DETACHED = [sys.executable, "-ISc", "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"]

PATIENCE_SECONDS = 30
POLL_SECONDS = 0.02


def connect(home: Home | None = None) -> Connection:
    """Reach the hub as the session in the environment, else as the person."""
    return Connection(ensure_hub(home or Home.of_user()), os.environ.get(TOKEN))


def ensure_hub(home: Home) -> Address:
    if not running_hub(home):
        home.create()
        with open_private(home.start_lock, "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not wait_until_settled(home):
                _start(home)
    if not (address := home.read_address()):
        raise HerdsmanError(Code.UNAVAILABLE, f"The hub left no address in {home.path}. See {home.log}.")
    return address


def hub_environment(home: Home) -> dict[str, str]:
    return inheritable(os.environ) | {HOME: str(home.path)}


def wait_until_settled(home: Home) -> bool:
    """Wait while a hub is starting or stopping. Return whether one then runs."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while home.is_held():
        if running_hub(home):
            return True
        if time.monotonic() > deadline:
            raise HerdsmanError(
                Code.UNAVAILABLE,
                f"A hub holds {home.path} but does not answer. See {home.log}; its pid is in {home.hub_lock}.",
            )
        time.sleep(POLL_SECONDS)
    return False


def _start(home: Home) -> None:
    import subprocess  # on use: most commands find the hub running

    with open_private(home.crash_log, "ab") as crash_log:
        starter = subprocess.Popen(
            [*_DETACHED, *HUB_COMMAND, "--json"],
            cwd=home.path,
            env=hub_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=crash_log,
            start_new_session=True,
        )
    with starter:
        assert starter.stdout
        greeting = starter.stdout.readline()
    if not greeting:
        raise HerdsmanError(Code.UNAVAILABLE, f"The hub exited while it started. See {home.crash_log}.")
    if "error" in (status := json.loads(greeting)):
        raise RefusalError(status)
