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
