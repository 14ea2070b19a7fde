"""A step that fails for a passing cause is tried again, ends no work, and is told to the person if that goes on."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.rig.waiting import refused, until

HELD_UP = "SELECT details FROM events WHERE type = 'hub.held_up'"


@contextmanager
def failing_writes(herd, statement):
    """Have SQLite itself fail such statements, as it does on a full disk. Yield a function that runs a query."""
    with closing(sqlite3.connect(herd.home.database)) as store:
        store.execute(f"CREATE TRIGGER fail BEFORE {statement} BEGIN INSERT INTO nowhere VALUES (1); END")
        yield lambda query: store.execute(query).fetchall()
        store.execute("DROP TRIGGER fail")


def waiting(herd):
    return herd.ask("status")["concerns"]


@pytest.mark.slow
def test_waiting_work_outlasts_a_store_that_fails_as_it_starts(herd, manager):
    herd.configure("[limits]\nleads = 1")
    first = herd.lead(manager, "one")
    manager.delegate_work(task="Later.", branch="two")
    with failing_writes(herd, "INSERT ON sessions") as query:
        first.finish()
        assert "The store" in until(lambda: query(HELD_UP))[0][0]
        assert query("SELECT state FROM assignments WHERE branch = 'two'") == [("waiting",)]
    assert herd.launch_of().receive("task")["text"] == "Later."


@pytest.mark.slow
def test_a_request_to_merge_outlasts_a_store_that_fails_in_its_batch(herd, manager):
    herd.merge_unasked()
    lead = herd.finished_lead(manager)
    with failing_writes(herd, "UPDATE OF candidate ON integrations") as query:
        manager.integrate_branch(branch="work", expected_head=lead.head)
        until(lambda: query(HELD_UP))
    assert manager.receive("integration")["outcome"] == "merged"


@pytest.mark.slow
def test_work_that_stays_held_up_is_told_once_for_its_cause_until_it_gets_on(herd, manager):
    settings = "notify = 'cat >> ../notified'"
    herd.configure(settings)
    leads = [herd.finished_lead(manager, branch) for branch in ("one", "two")]
    for lead in leads:
        lead.hang_up()
    until(lambda: not any(herd.row(lead)["pid"] for lead in leads))
    herd.add_settings("not TOML")
    for lead in leads:
        herd.ask("say", session=lead.id, text="Go on.")

    (item,) = herd.skip_until(lambda: waiting(herd), 1)
    assert (item["kind"], item["project"]) == ("held_up", str(herd.repo.path))
    assert "config.toml" in item["summary"]
    until(lambda: (notified := herd.root / "notified").exists() and "config.toml" in notified.read_text())

    herd.configure(settings)
    for lead in leads:
        herd.launch_of(lead.id).receive("operator")
    herd.skip_until(lambda: not waiting(herd), 5)  # while both are still in their turns
    assert (herd.root / "notified").read_text().count("config.toml") == 1


@pytest.mark.slow
def test_a_holdup_outlasts_its_hub_and_ends_under_the_next(herd, manager):
    herd.finished_lead(manager)
    request = manager.integrate_branch(branch="work", expected_head=herd.work()["head"])["request_id"]
    herd.add_settings("not TOML")
    herd.ask("approve", id=request)
    before = herd.skip_until(lambda: waiting(herd), 1)
    herd.crash()
    assert waiting(herd) == before
    herd.configure()
    manager.receive("integration", outcome="merged")
    until(lambda: not waiting(herd))


@pytest.mark.slow
def test_a_removal_is_not_approved_while_its_teardown_cannot_be_read(herd, manager):
    herd.finished_lead(manager)
    request = manager.remove_worktree(branch="work")["request_id"]
    herd.add_settings("not TOML")
    with refused("invalid_argument", "config.toml"):
        herd.ask("approve", id=request)
    herd.configure()
    herd.ask("approve", id=request)
    assert herd.work()["state"] == "retired"
