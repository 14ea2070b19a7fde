"""The model's seat in a session that a real program runs."""

from tests.rig.repo import Repo
from tests.rig.waiting import until


class Seat:
    def __init__(self, herd, model, name):
        self._herd, self._model, self._name = herd, model, name
        self.request = None  # the one that waits for an answer

    @property
    def row(self):
        return next((row for row in self._herd.ask("status")["sessions"] if row["name"] == self._name), None)

    @property
    def id(self):
        return self.row["session"]

    @property
    def folder(self):
        return Repo(self.row["folder"], self._herd.environment)

    def listen(self):
        """Wait for the next request, and return all that it shows the model."""
        self.request = until(lambda: self._model.next_request() or self._check_it_goes_on())
        return self.request.text

    def use(self, tool):
        self.request.call(tool)
        return self.listen()

    def _check_it_goes_on(self):
        row = self.row
        assert not row or row["status"] not in ("paused", "blocked"), row["reason"]
