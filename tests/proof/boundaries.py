"""Makes a hub kill itself at each boundary that no hub before it has come to.

A boundary is just before and just after each transaction that writes, the start of each process, and the end of each
Git command that changes something. It is known by the line of the use case that asked for it, so new code is covered
as soon as the workload reaches it.
"""

import os
import signal
import sys
from pathlib import Path

import anyio

import herdsman
from herdsman.store.store import Store

_PACKAGE = Path(herdsman.__file__).parent
_PLUMBING = (
    "store/",
    "adapters/git/",
    "adapters/process/",
    "adapters/workspace/",
    "core/runner/lease.py",
    "hub/call.py",
    "core/services.py",
)
_CHANGING = {"add", "remove", "update-ref", "merge", "read-tree", "checkout"}


def die_at_new_boundaries(record):
    known = set(record.read_text().splitlines())
    true_run, true_open = Store.run, anyio.open_process

    def reach(boundary):
        if boundary not in known:
            with record.open("a") as file:
                print(boundary, file=file)
            os.kill(os.getpid(), signal.SIGKILL)

    async def run(store, work, /, *arguments, **named):
        site, writes = _site(), []

        def watched(tx):
            database = tx.connection().connection.driver_connection
            before, result = database.total_changes, work(tx, *arguments, **named)
            tx.flush()
            if database.total_changes > before:
                writes.append(reach(f"{site} before its commit"))
            return result

        result = await true_run(store, watched)
        if writes:
            reach(f"{site} after its commit")
        return result

    async def open_process(command, **options):
        site, process = _site(), await true_open(command, **options)
        if Path(command[0]).name != "git":
            reach(f"{site} as its process starts")
        elif verb := next((word for word in command if word in _CHANGING), None):
            reach(f"{site} during git {verb}")
            await process.wait()
            reach(f"{site} after git {verb}")
        return process

    Store.run, anyio.open_process = run, open_process


def _site():
    frame = sys._getframe()
    while frame := frame.f_back:
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(_PACKAGE) and not (name := str(file.relative_to(_PACKAGE))).startswith(_PLUMBING):
            return f"{name}:{frame.f_lineno}"
    return "?"
