"""Faults that last a while and then pass by themselves. Each function makes one, and returns when it is over."""

import json
import os
import shutil
import time
from contextlib import suppress

import psutil

from herdsman.client.connection import running_hub
from tests.rig.waiting import until

# As Claude Code reports them.
_NO_NETWORK = {"message": "Internal error: API Error: Connection error.", "data": {"errorKind": "unknown"}}
_OVERLOADED = {"message": "Internal error: API Error: 529 Overloaded.", "data": {"errorKind": "server_error"}}


def outage(workload, seconds):
    _fail_turns(workload, _NO_NETWORK, seconds)


def overload(workload, seconds):
    _fail_turns(workload, _OVERLOADED, seconds)


def full_disk(workload, seconds):
    """Take all room on the herd's disk, again and again, as a runaway log would. It must be a small one of its own."""
    filler, over = workload.herd.root / "filler", time.monotonic() + seconds
    with filler.open("wb") as file:
        while time.monotonic() < over:
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), filler.stat().st_size, shutil.disk_usage(filler).free)
            time.sleep(0.01)
    filler.unlink()


def frozen_hub(workload, seconds):
    hub = psutil.Process(until(lambda: running_hub(workload.herd.home))["pid"])
    hub.suspend()
    time.sleep(seconds)
    hub.resume()


def _fail_turns(workload, error, seconds):
    """Have every turn fail, and return once the hub has got the work going again by itself."""
    (draft := workload.folder / "draft").write_text(json.dumps({"code": -32603, **error}))
    trouble = draft.rename(workload.folder / "provider-error")
    time.sleep(seconds)
    trouble.unlink()
    workload.wait_for_a_turn()
