"""Finds and ends process trees, including those that a killed hub left behind."""

import os
from collections.abc import Callable
from contextlib import suppress

import anyio
import psutil

from herdsman.adapters.process.identity import ProcessId, is_alive
from herdsman.model.environment import MARK

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02


async def end_tree(mark: str, root: ProcessId | None = None, session: int | None = None) -> None:
    """End a tree with SIGTERM, and then SIGKILL. Return when it is gone, even if cancelled meanwhile.

    Pass its POSIX `session` only while that number cannot have been reused, so never after a restart.
    """
    await _end(lambda: _members(mark, root, session))


async def end_session(session: int) -> None:
    """End the processes of one POSIX session, as `end_tree` does. A daemon that has left it runs on."""
    await _end(lambda: [process for process, its in _other_processes().items() if its == session])


async def _end(find: Callable[[], list[psutil.Process]]) -> None:
    with anyio.CancelScope(shield=True):
        # Look again after each round, for what was forked during it.
        for stop in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
            if not (members := await anyio.to_thread.run_sync(find)):
                return
            for member in members:
                with suppress(psutil.Error):
                    stop(member)
            await wait_for_exit(members, _GRACE_SECONDS)
            for straggler in members:
                with suppress(psutil.Error):
                    straggler.kill()


async def end_trees(prefix: str) -> None:
    """End every tree whose mark begins with `prefix`."""
    marks = await anyio.to_thread.run_sync(lambda: {mark_of(process) for process in _other_processes()})
    async with anyio.create_task_group() as tasks:
        for mark in marks:
            if mark and mark.startswith(prefix):
                tasks.start_soon(end_tree, mark)


def marked_leaders(mark: str) -> list[psutil.Process]:
    """List the processes with this mark that lead a POSIX session, as each one that the hub starts does."""
    return [
        process
        for process, session in _other_processes().items()
        if process.pid == session and _has_mark(process, mark)
    ]


def marked_in_session(mark: str, session: int) -> list[psutil.Process]:
    """List the processes with this mark that are still in a POSIX session. A daemon will have left it."""
    return [process for process, its in _processes().items() if its == session and _has_mark(process, mark)]


def mark_of(process: psutil.Process) -> str | None:
    try:
        return process.environ().get(MARK)
    except (psutil.Error, OSError):
        return None


def _members(mark: str, root: ProcessId | None = None, session: int | None = None) -> list[psutil.Process]:
    """List a tree's processes: those with the mark, those in their POSIX sessions, and their descendants.

    Each clue covers for another: a daemon leaves its parent and its session, and `env -i` drops the mark.
    """
    others = _other_processes()
    members = {process for process in others if _has_mark(process, mark)}
    if root and (found := root.find()):
        members.add(found)
    sessions = {session, *(others[member] for member in members if member in others)}
    members |= {process for process in others if others[process] in sessions}
    # An agent's command may have started this very hub, whose other trees are then below that agent too.
    above_us = set(psutil.Process().parents())
    for member in members - above_us:
        with suppress(psutil.Error):
            members.update(member.children(recursive=True))
    return [member for member in members if member in others]


def _other_processes() -> dict[psutil.Process, int]:
    """Map each live process outside our own POSIX session to its session."""
    own_session = os.getsid(0)
    return {process: session for process, session in _processes().items() if session != own_session}


def _processes() -> dict[psutil.Process, int]:
    """Map each live process to its POSIX session."""
    sessions = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if is_alive(process := psutil.Process(pid)):
                sessions[process] = os.getsid(pid)
    return sessions


def _has_mark(process: psutil.Process, mark: str) -> bool:
    return mark_of(process) == mark


async def wait_for_exit(processes: list[psutil.Process], seconds: float) -> None:
    # Only a parent can wait for a process, so this polls.
    with anyio.move_on_after(seconds):
        while any(map(is_alive, processes)):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
