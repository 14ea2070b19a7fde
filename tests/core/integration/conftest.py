import pytest


@pytest.fixture
def lead(herd, manager):
    """It has committed work.txt on the branch `work`, which may be merged unasked."""
    herd.merge_unasked()
    return herd.finished_lead(manager)


@pytest.fixture
def request_merge(manager):
    return lambda lead: manager.integrate_branch(branch=lead.branch, expected_head=lead.folder.head())


@pytest.fixture
def merge(manager, request_merge):
    """Ask for a Lead's head to be merged, and return the message that tells the expected outcome."""

    def run(lead, outcome="merged"):
        assert request_merge(lead)["status"] == "queued"
        message = manager.receive("integration", branch=lead.branch)
        assert message["outcome"] == outcome, message["text"]
        return message

    return run


class Queue:
    """Has requests wait together behind a first one, whose check it holds, and notes what each later check saw."""

    def __init__(self, herd, manager, latch, request_merge):
        self._herd, self._manager, self._latch, self._ask = herd, manager, latch, request_merge
        self._log = herd.root / "checks"

    def land(self, leads, check="! ls bad*", **settings):
        """The message that tells each branch's outcome."""
        held = f"if [ ! -e {self._log} ]; then {self._latch.line}; touch {self._log}; exit; fi"
        self._herd.merge_unasked(check=f"{held}; echo $(ls) >> {self._log}; {check}", **settings)
        opener = self._herd.finished_lead(self._manager, "opener", ".opener")
        self._ask(opener)
        self._latch.wait()
        for lead in leads:
            self._ask(lead)
        self._latch.release()
        self._manager.receive("integration", branch="opener", outcome="merged")
        return {lead.branch: self._manager.receive("integration", branch=lead.branch) for lead in leads}

    def outcomes(self, leads, *arguments, **settings):
        return {branch: each["outcome"] for branch, each in self.land(leads, *arguments, **settings).items()}

    def checks(self):
        """The branches' files that each check saw."""
        return [
            line.replace(".txt", "").removeprefix("README.md").strip() for line in self._log.read_text().splitlines()
        ]


@pytest.fixture
def queue(herd, manager, latch, request_merge):
    return Queue(herd, manager, latch, request_merge)


@pytest.fixture
def leads(herd, manager):
    """Leads that have each committed a file named after their branch."""
    return lambda names: [herd.finished_lead(manager, name) for name in names.split()]
