import time

import pytest

from tests.rig.backlog import Backlog
from tests.rig.waiting import refused, until

pytestmark = pytest.mark.slow


@pytest.fixture
def backlog(herd):
    return Backlog(herd)


def run(herd, backlog, goal, **flags):
    return backlog.ask("run", goal=goal, environment=herd.environment, **flags)["goal"]


def test_each_goal_keeps_its_own_flags_and_plan_and_ends_when_all_is_quiet(herd, backlog):
    first = run(herd, backlog, "First.", auto_merge=True, check="true", plan=True)
    manager = herd.launch_of()
    manager.receive("operator", goal=first)
    herd.ask("approve", id=manager.propose_plan(plan="One task.")["request_id"])
    second = run(herd, backlog, "Second.", auto_merge=False, check="false")
    with refused("denied", "approve your plan"):
        manager.delegate_work(task="For the newest.")
    lead = herd.lead(manager, goal=first)
    assert "First." in lead.prompts[0]
    assert "> true" in lead.prompts[0]
    assert manager.integrate_branch(branch="work", expected_head=lead.folder.commit("work.txt"))["status"] == "queued"
    until(lambda: herd.repo.has("work.txt"))
    assert (backlog.row(first)["branch"], herd.work()["goal"]) == (None, first)

    herd.let_wait(lead)
    manager.finish()
    manager.receive("result")
    manager.finish()
    for goal in (first, second):
        backlog.wait(goal, "done")


def test_a_goal_that_is_left_unmerged_is_stuck_until_it_is_merged(herd, backlog):
    goal = run(herd, backlog, "Do it.")
    (manager := herd.launch_of()).receive("operator")
    lead = herd.lead(manager)
    herd.let_wait(manager)
    lead.folder.commit("work.txt")
    lead.finish()
    manager.receive("result")
    manager.finish()
    assert backlog.wait(goal, "stuck")["reason"] == "Not merged: work."
    herd.repo.git("merge", "--quiet", "work")
    backlog.wait(goal, "done")


def test_run_ends_at_its_deadline_and_comes_back_to_the_work(herd, backlog):
    command = herd.spawn("run", "Do it.", "--until", "1h")
    (manager := herd.launch_of()).receive("operator")
    lead = herd.lead(manager)
    herd.let_wait(manager)
    herd.set_clock(3601)
    lead.finish()
    assert command.wait(timeout=40) == 3
    assert "waits for `herdsman work`" in command.stdout.read()
    assert len(manager.prompts) == 1
    run(herd, backlog, None, until=time.time() + 3 * 3600)
    manager.receive("result")


def test_an_ended_chiefs_question_is_answered_to_the_next(herd):
    chief = herd.join("chief")
    question = chief.ask_person(question="Which project first?")["request_id"]
    herd.ask("stop", session=chief.id)
    with refused("offline", "herdsman start chief"):
        herd.ask("answer", id=question, text="The shop.")
    successor = herd.join("chief")
    herd.cli("answer", question, "The shop.")
    successor.receive("operator", about=question)
