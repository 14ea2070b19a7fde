"""Runs the hub. It prints one line: that it is ready, or why it is not. With --json, that line is JSON."""

import fcntl
import json
import os
import resource
import sys
import time
from contextlib import suppress
from typing import IO, Any

import anyio

from herdsman.hub.lazy_imports import gc_paused
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home, open_private

_LOCK_TRIES = 20
_LOCK_PAUSE_SECONDS = 0.02
_OPEN_FILES = 10_240  # a session takes up to four. macOS allows no more
_THREAD_SWITCH_SECONDS = 0.0005  # while another thread is busy, each query and each read of a socket waits this long


def main() -> int:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    _allow_open_files()
    home = Home.of_user()
    try:
        home.create()
        with open_private(home.hub_lock, "ab") as lock:
            _lock_home(home, lock)
            with gc_paused():
                from herdsman.hub.server import serve  # late, so that the lock does not wait for imports
            anyio.run(serve, home, _announce, "--foreground" in sys.argv)
    except HerdsmanError as error:
        _announce({"hub": None, "error": error.as_json()})
        return 1
    except OSError as error:
        message = f"The hub cannot use its home, {home.path}: {error}. Check the disk, then try again."
        _announce({"hub": None, "error": HerdsmanError(Code.UNAVAILABLE, message).as_json()})
        return 1
    return 0


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


def _lock_home(home: Home, lock: IO[bytes]) -> None:
    """Lock the home until this process ends, however it ends."""
    for _ in range(_LOCK_TRIES):  # a command that looks for a hub holds the lock for an instant
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            lock.truncate(0)
            lock.write(b"%d\n" % os.getpid())
            lock.flush()
            return
        time.sleep(_LOCK_PAUSE_SECONDS)
    raise HerdsmanError(Code.CONFLICT, f"A hub already runs for {home.path}. `herdsman hub stop` ends it.")


def _announce(status: dict[str, Any]) -> None:
    with suppress(BrokenPipeError):  # the command that started us was interrupted
        if "--json" in sys.argv:
            print(json.dumps(status), flush=True)
        elif "error" in status:
            print(f"herdsman: {status['error']['message']}", file=sys.stderr)
        else:
            print(f"The hub runs as process {status['pid']}, at {status['url']}.", flush=True)


if __name__ == "__main__":
    sys.exit(main())
