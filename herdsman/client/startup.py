"""Finds the hub, or starts it. Commands that ask at once start only one, and they replace an older version."""

from __future__ import annotations

import fcntl
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from herdsman import __version__
from herdsman.client.connection import Connection, HubGoneError, RefusalError, running_hub
from herdsman.model.environment import HOME, MARK, TOKEN, inheritable
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import version_in
from herdsman.settings.home import Address, Home, open_private

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import HubStatus

# -P: a folder named herdsman in the current one must not stand in for the package.
HUB_COMMAND = [sys.executable, "-P", "-m", "herdsman.hub"]
# Runs a command as nobody's child, because OpenCode ends all that is below its MCP servers as it exits.
_DETACHED = [sys.executable, "-ISc", "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"]

START_TIMEOUT_SECONDS = 30
POLL_SECONDS = 0.02
_HEAD_START_SECONDS = 1  # for a service manager, if one runs the hub


def connect(home: Home | None = None) -> Connection:
    """Reach the hub as the session in the environment, else as the person."""
    return Connection(ensure_hub(home or Home.of_user()), os.environ.get(TOKEN))


def ensure_hub(home: Home) -> Address:
    """Return the address of a running hub, after starting one or replacing an older one if need be."""
    # It waits outside the lock first, or commands would queue to wait for a frozen hub one after another.
    if not (status := wait_until_settled(home)) or _is_to_be_replaced(status):
        home.create()
        with _start_lock(home):
            if (status := wait_until_settled(home)) and _is_to_be_replaced(status):
                print(f"Replacing the hub of version {status['version']} with {__version__}.", file=sys.stderr)
                status = stop_hub(home)
            if not status:
                _start(home)
    if not (address := home.read_address()):
        raise HerdsmanError(Code.UNAVAILABLE, f"The hub left no address in {home.path}. See {home.log}.")
    return address


def revive(home: Home) -> bool:
    """Start a hub that has died, but never one that the person has stopped. Return whether one then runs."""
    if not home.path.is_dir():
        return False
    with _start_lock(home):  # a newer version may be replacing it
        if home.has_died():
            time.sleep(_HEAD_START_SECONDS)
        if wait_until_settled(home):
            return True
        if died := home.has_died():
            _start(home)
        return died


def stop_hub(home: Home) -> HubStatus | None:
    """Stop the hub and wait until it has gone. Return the status of any hub that has taken its place."""
    if address := home.read_address():
        with suppress(HubGoneError):
            Connection(address, os.environ.get(TOKEN)).hub_stop()
    return wait_until_settled(home)


def is_outdated(status: HubStatus) -> bool:
    return version_in(status["version"]) < version_in(__version__)


def hub_environment(home: Home) -> dict[str, str]:
    return inheritable(os.environ) | {HOME: str(home.path)}


def wait_until_settled(home: Home) -> HubStatus | None:
    """Wait while a hub is starting or stopping. Return the status of the one that then runs."""
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while home.is_held():
        if status := running_hub(home):
            return status
        if time.monotonic() > deadline:
            raise HerdsmanError(Code.UNAVAILABLE, describe_silence(home))
        time.sleep(POLL_SECONDS)
    return None


def describe_silence(home: Home) -> str:
    return (
        f"A hub holds {home.path} but does not answer. Unless it is just starting or stopping, it may be frozen. "
        f"Its pid is in {home.hub_lock}: `kill -CONT` wakes it, and `kill -9` loses no work. See also {home.log}."
    )


def _is_to_be_replaced(status: HubStatus) -> bool:
    """Whether to replace an older hub.

    A hub in the foreground is the person's to restart, and a process of the hub's own would end with it.
    """
    return is_outdated(status) and not (status.get("foreground") or os.environ.get(TOKEN) or os.environ.get(MARK))


@contextmanager
def _start_lock(home: Home) -> Iterator[None]:
    with open_private(home.start_lock, "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _start(home: Home) -> None:
    import subprocess  # on use: most commands find the hub running

    home.limit_crash_log()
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
        first_line = starter.stdout.readline()
    if first_line and "error" not in json.loads(first_line):
        for warning in json.loads(first_line)["warnings"]:
            print(warning, file=sys.stderr)
        return
    if home.has_died():  # a hub that cannot start is not revived again and again
        home.at_work.unlink(missing_ok=True)
    if first_line:
        raise RefusalError(json.loads(first_line))
    raise HerdsmanError(Code.UNAVAILABLE, f"The hub exited while it started. See {home.crash_log}.")
