"""Finds and ends process trees, those left by a hub that was killed too."""

import os
from contextlib import suppress

import anyio
import psutil

from herdsman.model.environment import MARK
from herdsman.process.identity import ProcessId

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02


async def end_tree(mark: str, root: ProcessId | None = None, session: int | None = None) -> None:
    """Ask a tree to end, then make it. Return when it is gone, even if cancelled meanwhile.

    Name its POSIX `session` only while that number cannot have been reused: not after a restart.
    """
    with anyio.CancelScope(shield=True):
        # Look again after each round, for what was forked during it.
        for stop in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
            if not (members := await anyio.to_thread.run_sync(_members, mark, root, session)):
                return
            for member in members:
                with suppress(psutil.Error):
                    stop(member)
            await _exit_of(members, _GRACE_SECONDS)
            for straggler in members:
                with suppress(psutil.Error):
                    straggler.kill()


async def let_finish(mark: str, seconds: float) -> None:
    """Give a tree some time to end by itself, then end it."""
    if members := await anyio.to_thread.run_sync(_members, mark):
        await _exit_of(members, seconds)
        await end_tree(mark)


def _members(mark: str, root: ProcessId | None = None, session: int | None = None) -> list[psutil.Process]:
    """Those that carry the mark, and what shares a POSIX session with them or descends from them.

    Each clue covers for another: a daemon leaves its parent and its session, and `env -i` drops the mark.
    """
    own_session = os.getsid(0)
    others: dict[psutil.Process, int] = {}
    members = {found} if root and (found := root.find()) else set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if (its_session := os.getsid(pid)) != own_session and _is_alive(process := psutil.Process(pid)):
                others[process] = its_session
                if process.environ().get(MARK) == mark:
                    members.add(process)
    sessions = {session, *(others[member] for member in members if member in others)}
    members |= {process for process in others if others[process] in sessions}
    for member in list(members):
        with suppress(psutil.Error):
            members.update(member.children(recursive=True))
    return [member for member in members if member in others]


async def _exit_of(processes: list[psutil.Process], seconds: float) -> None:
    # Only a parent can wait for a process. Anyone else has to look.
    with anyio.move_on_after(seconds):
        while any(map(_is_alive, processes)):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
