"""Tells one process from a later one with the same pid."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil


class ProcessId(NamedTuple):
    pid: int
    started: float

    def find(self) -> psutil.Process | None:
        try:
            return psutil.Process(self.pid) if identify(self.pid) == self else None
        except psutil.Error:
            return None

    def has_exited(self) -> bool:
        return not ((process := self.find()) and is_alive(process))


def is_alive(process: psutil.Process) -> bool:
    """One that has exited is not, whether or not its parent has noticed."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def identify(pid: int) -> ProcessId | None:
    try:
        return ProcessId(pid, _started(psutil.Process(pid)))
    except psutil.Error:
        return None


def lineage(pid: int) -> list[ProcessId]:
    """A process and all those above it."""
    try:
        process = psutil.Process(pid)
        return [ProcessId(each.pid, _started(each)) for each in (process, *process.parents())]
    except psutil.Error:
        return []


def environments_above() -> Iterator[dict[str, str]]:
    """What each process above this one was started with, as far as that can be read."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error, OSError):
            yield process.environ()


def _started(process: psutil.Process) -> float:
    # Linux counts from the boot, whose date moves whenever the clock is set.
    return round(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0), 2)
