import json

import pytest

from tests.rig.waiting import until


def leave_one_of_each(herd, manager):
    """Leave a request, an unanswered question, a blocked merge and a failed Lead in the Manager's project."""
    lead = herd.finished_lead(manager)
    herd.repo.write("work.txt", "mine\n")
    manager.integrate_branch(branch="work", expected_head=lead.head)
    manager.receive("integration", outcome="blocked")
    herd.finished_lead(manager, "spare")
    manager.remove_worktree(branch="spare")
    herd.lead(manager, "broken").fail("Authentication required", code=-32000)
    manager.receive("result", branch="broken")

    herd.overlook_question("Which port?")
    manager.receive("session-status", outcome="stalled")


@pytest.mark.slow
def test_run_status_top_and_notify_agree_on_what_waits_for_the_person(herd, manager):
    herd.merge_unasked("notify = 'cat >> ../notified'")
    leave_one_of_each(herd, manager)
    herd.start("lead", herd.new_repo("other"), name="stranger").fail("Authentication required", code=-32000)

    status = until(lambda: len((report := herd.ask("status"))["concerns"]) == 5 and report)
    here = [item for item in status["concerns"] if item["project"] == str(herd.repo.path)]
    assert [item["kind"] for item in here] == ["remove_worktree", "question", "blocked", "failed"]
    assert herd.ask("watch")["concerns"] == status["concerns"]  # the feed of `top`

    run = json.loads(herd.shell("run", "--json").stdout)
    assert (run["concerns"], run["approvals"]) == (here, status["approvals"])
    assert [row["session"] for row in run["unanswered"]] == [row["session"] for row in status["unanswered"]]
    printed = herd.shell("run").stdout
    assert all(words in printed for words in ("a1 ", "Which port?", "work was not merged", "broken is paused"))

    notified = herd.root / "notified"
    beginnings = [" ".join(item["summary"].split())[:40] for item in status["concerns"]]
    until(lambda: notified.exists() and all(each in notified.read_text() for each in beginnings))
    assert sum(not line.startswith("Waiting for you") for line in notified.read_text().splitlines()) == 5


def test_a_request_stays_in_its_project_when_its_manager_leaves_that(herd, manager):
    herd.finished_lead(manager)
    request = manager.remove_worktree(branch="work")["request_id"]
    herd.ask("role", session=manager.id, role="chief")
    herd.join("manager", name="successor")

    (item,) = herd.ask("status")["concerns"]
    assert (item["id"], item["project"]) == (request, str(herd.repo.path))
    assert herd.cli("run")["concerns"] == [item]
