"""The lock by which one hub holds a home, until its process ends, however it ends."""

import fcntl
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home

_TRIES = 20
_PAUSE_SECONDS = 0.02


class HomeLock:
    """Locks the folder itself, since a file can be deleted. It also locks `hub.lock`, as older versions do."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.push(self._held)
            self._folder = self._lock(self.home.path, os.O_RDONLY)
            self._lock_file()
            on_failure.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def has_its_home(self) -> bool:
        """Whether the home's path still leads to the folder that was locked."""
        return _leads_to(self.home.path, self._folder)

    def has_its_file(self) -> bool:
        return _leads_to(self.home.hub_lock, self._file) and os.pread(self._file, 20, 0) == _pid_line()

    def mend_file(self) -> None:
        if _leads_to(self.home.hub_lock, self._file):
            self._write_pid()
        else:
            self._lock_file()

    def _lock_file(self) -> None:
        self._file = self._lock(self.home.hub_lock, os.O_RDWR | os.O_CREAT)
        self._write_pid()

    def _write_pid(self) -> None:
        with suppress(OSError):  # a full disk must not keep the hub from starting
            os.ftruncate(self._file, os.pwrite(self._file, _pid_line(), 0))

    def _lock(self, path: Path, flags: int) -> int:
        descriptor = os.open(path, flags, 0o600)
        for _ in range(_TRIES):  # a command that looks for a hub holds the lock for an instant
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._held.callback(os.close, descriptor)
                return descriptor
            time.sleep(_PAUSE_SECONDS)
        os.close(descriptor)
        raise HerdsmanError(Code.CONFLICT, f"A hub already runs for {self.home.path}. `herdsman hub stop` ends it.")


def _pid_line() -> bytes:
    return b"%d\n" % os.getpid()


def _leads_to(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False
