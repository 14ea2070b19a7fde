import pytest

from tests.rig.waiting import until

pytestmark = pytest.mark.slow


def ask(herd, manager, check, settings=""):
    herd.configure(f'{settings}\n[integration]\ncheck = """{check}"""')
    lead = herd.finished_lead(manager)
    return lead, manager.integrate_branch(branch="work", expected_head=lead.head, review="Sound.")["request_id"]


@pytest.mark.parametrize(("target_moves", "checks"), [(False, 1), (True, 2)])
def test_the_person_is_told_once_the_check_has_passed_and_that_tree_is_not_checked_again(
    herd, manager, latch, target_moves, checks
):
    log, told = herd.root / "checks", herd.root / "told"
    _, request = ask(herd, manager, f"echo >> {log}; {latch.line}", f'notify = "touch {told}"')
    latch.wait()
    assert (herd.approval()["checked"], told.exists()) == (False, False)
    latch.release()
    until(told.exists)
    row = herd.approval()
    assert (row["checked"], row["task"], row["report"], row["review"]) == (True, "Do the work.", "Done.", "Sound.")

    if target_moves:
        herd.repo.commit("other.txt")
    herd.ask("approve", id=request)
    assert "passed on the merged tree" in manager.receive("integration", outcome="merged")["text"]
    assert len(log.read_text().splitlines()) == checks


def test_a_failure_ends_a_request_and_a_late_approval_gives_that_outcome(herd, manager):
    lead, request = ask(herd, manager, "! test -e work.txt")
    lead.receive("integration", outcome="check_failed")
    assert herd.ask("approvals")["approvals"] == []
    assert {herd.ask("approve", id=name)["outcome"] for name in (request, "work")} == {"check_failed"}
    assert not herd.repo.has("work.txt")


def test_a_request_that_its_check_finds_stale_ends_only_at_its_approval(herd, manager, latch):
    lead, request = ask(herd, manager, latch.line)
    latch.wait()
    lead.folder.commit("late.txt")
    latch.release()
    assert "Not checked: work has moved on" in herd.checked_approval()["summary"]
    herd.ask("approve", id=request)
    manager.receive("integration", outcome="stale")


@pytest.mark.parametrize(("command", "outcome"), [("approve", "merged"), ("deny", "denied")])
def test_the_person_may_answer_during_the_check(herd, manager, latch, command, outcome):
    _, request = ask(herd, manager, latch.line)
    latch.wait()
    herd.ask(command, id=request)
    latch.release()
    assert manager.receive("integration")["outcome"] == outcome
    assert len(herd.events("integration.started")) == 1


def test_what_blocks_a_merge_ends_no_request_before_its_approval(herd, manager):
    _, request = ask(herd, manager, f"test -e {herd.root}/cured")
    row = herd.checked_approval()
    assert not row["checked"]
    assert "Not checked: main fails the check by itself" in row["summary"]
    assert herd.ask("approvable", folder=str(herd.repo.path))["approvals"] == []
    (herd.root / "cured").touch()
    herd.ask("approve", id=request)
    manager.receive("integration", outcome="merged")


def test_work_that_is_dropped_during_its_check_does_not_land(herd, manager, latch):
    herd.merge_unasked(check=latch.line)
    manager.integrate_branch(branch="work", expected_head=herd.finished_lead(manager).head)
    latch.wait()
    manager.drop_work(branch="work", reason="Not needed.")
    latch.release()
    assert (manager.receive("integration")["outcome"], herd.repo.has("work.txt")) == ("denied", False)
