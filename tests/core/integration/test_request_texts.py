import pytest

pytestmark = pytest.mark.slow


def test_a_request_has_the_task_and_what_each_said_and_a_second_one_what_is_new(herd, manager):
    lead = herd.finished_lead(manager)
    first = manager.integrate_branch(branch="work", expected_head=lead.head, review="Sound.")["request_id"]
    shown = herd.shell("approvals").stdout
    for words in ("Task:\n    > Do the work.", "report:\n    > Done.", "review:\n    > Sound."):
        assert words in shown

    herd.ask("deny", id=first, reason="Add a test.")
    lead.receive("operator")
    herd.repo.commit("others.txt")
    lead.folder.git("merge", "--quiet", "--no-edit", "main")
    manager.integrate_branch(branch="work", expected_head=lead.folder.commit("test.txt"))
    second = herd.approval()
    assert f'Since {first} (The person said no: "Add a test."), it has changed test.txt:' in second["summary"]
    assert "Add a test." in second["said"][0]


def test_a_request_stays_true_while_it_waits(herd, manager):
    lead = herd.finished_lead(manager)
    manager.remove_worktree(branch="work")
    manager.integrate_branch(branch="work", expected_head=lead.head)
    herd.checked_approval()
    assert "NOT merged" in herd.approval()["summary"]
    herd.repo.git("merge", "--quiet", "work")
    removal, merge = (row["summary"] for row in herd.ask("approvals")["approvals"])
    assert ("(merged into main)" in removal, "main holds it already" in merge) == (True, True)
    assert "NOT merged" not in herd.shell("status").stdout

    lead.folder.commit("late.txt")
    assert "has moved on" in herd.ask("approvals")["approvals"][1]["summary"]


def test_a_row_says_where_its_work_stands(herd, manager, latch):
    def stage():
        (row,) = manager.list_staff()["work"]
        assert row["stage"] == "working" or row["stage"] in herd.shell("status").stdout
        return row["stage"]

    herd.configure(f'[integration]\ncheck = """{latch.line}"""')
    lead = herd.lead(manager)
    assert stage() == "working"
    lead.finish("BLOCKED: I need a key.")
    manager.receive("result")
    assert stage() == "blocked"
    manager.resume_work(branch="work", instruction="Do without.")
    lead.receive("instruction")
    head = lead.folder.commit("work.txt")
    lead.finish()
    manager.receive("result")
    assert stage() == "in review"
    request = manager.integrate_branch(branch="work", expected_head=head)["request_id"]
    assert stage() == "checking"
    latch.release()
    herd.checked_approval()
    assert stage() == "waiting for you"
    herd.ask("approve", id=request)
    manager.receive("integration")
    assert stage() == "merged"
