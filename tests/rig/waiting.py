"""Waits for conditions, and expects refusals."""

import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from herdsman.model.errors import HerdsmanError

PATIENCE = 40


def until(condition):
    """Poll `condition()` until it is true, and return that value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, "the condition never held"
        time.sleep(min(0.005 + waited / 10, 0.1))
    return value


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def below(pid, matches):
    """Return the descendants of a process that match. A process that ends while it is read is left out."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if matches(process):
                found.append(process)
    return found


@contextmanager
def refused(code, *mentioning):
    """Expect a `HerdsmanError` with this code, whose message has all these words."""
    with pytest.raises(HerdsmanError) as caught:
        yield
    assert caught.value.code == code, caught.value.message
    for words in mentioning:
        assert str(words) in caught.value.message


class Latch:
    """Holds a shell script, such as a check or a hook, at one line until the test lets it go."""

    def __init__(self, folder):
        self._reached, self._released = folder / "latch-reached", folder / "latch-released"
        wait = f"until [ -e '{self._released}' ] || [ ! -d '{folder}' ]; do sleep 0.02; done"
        self.line = f"echo $$ > '{self._reached}'; {wait}"

    def wait(self):
        """Wait until a script is held, and return its shell's pid."""
        return int(until(lambda: self._reached.exists() and self._reached.read_text()))

    def release(self):
        self._released.touch()
