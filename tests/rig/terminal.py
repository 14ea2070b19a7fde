"""A terminal that the test types at."""

import os
import pty
import select

from tests.rig.waiting import until


class Terminal:
    def __init__(self):
        self._ours, self.theirs = pty.openpty()
        self.screen = ""

    @property
    def as_controlling(self):
        """Arguments for `spawn` that make this the controlling terminal, whose keys and closing send signals."""
        return {"stdin": self.theirs, "preexec_fn": lambda: os.login_tty(0)}

    def answer(self, question, reply):
        self.wait_for(question)
        self.type(reply)

    def wait_for(self, question):
        seen = len(self.screen)
        until(lambda: self.read() or question in self.screen[seen:])

    def type(self, reply):
        self.press(f"{reply}\n")

    def press(self, keys):
        os.write(self._ours, keys.encode())

    def close(self):
        if self._ours is not None:
            os.close(self._ours)
            os.close(self.theirs)
            self._ours = None

    def read(self):
        while select.select([self._ours], [], [], 0)[0]:
            self.screen += os.read(self._ours, 65536).decode(errors="replace")
