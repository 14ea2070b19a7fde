"""Identifies a process by its pid and start time, which tells it from a later one with the same pid."""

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
    """Whether a process still runs. A zombie does not."""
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
    """List a process and its ancestors."""
    try:
        process = psutil.Process(pid)
        return [ProcessId(each.pid, _started(each)) for each in (process, *process.parents())]
    except psutil.Error:
        return []


def environments_above() -> Iterator[dict[str, str]]:
    """Yield the environment of each ancestor of this process, where it can be read."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error, OSError):
            yield process.environ()


def _started(process: psutil.Process) -> float:
    """Return the start time as the kernel recorded it: since the boot on Linux, and since the epoch on macOS.

    On both, the public `create_time` moves when the clock is set. This is what psutil itself tells processes apart by.
    """
    started: float = process._proc.create_time(monotonic=True)  # type: ignore[attr-defined]
    return round(started, 2)
