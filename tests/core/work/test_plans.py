import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import refused


def give(herd, goal, **options):
    herd.ask("run", goal=goal, folder=str(herd.repo.path), environment=herd.environment, **options)


@pytest.mark.slow
def test_no_lead_starts_until_the_person_has_approved_a_plan(herd):
    run = herd.spawn("run", "--plan", "Add a flag.")
    manager = herd.launch_of()
    manager.receive("plan", outcome="required")
    assert manager.receive("operator")["text"] == "Add a flag."
    with refused("denied", "propose_plan"):
        manager.delegate_work(task="Add it.")
    request = manager.propose_plan(plan="1. Rewrite all.")["request_id"]
    assert manager.propose_plan(plan="1. Rewrite all.")["request_id"] == request
    manager.finish("My plan waits.")
    assert ((ended := outcome_of(run)).returncode, "1. Rewrite all." in ended.stdout) == (3, True)

    herd.cli("deny", request, "--reason", "Too much.")
    assert "Too much." in manager.receive("plan", outcome="denied")["text"]
    with refused("denied"):
        manager.delegate_work(task="Add it.")
    request = manager.propose_plan(plan="1. Add the flag.")["request_id"]
    manager.finish("My plan waits.")
    herd.cli("approve", request, "--yes")
    manager.receive("plan", outcome="approved")
    assert manager.delegate_work(task="Add it.")["state"] == "active"


@pytest.mark.slow
def test_an_approval_outlives_the_hub_but_covers_neither_a_new_plan_nor_a_new_goal(herd, manager):
    give(herd, "One.", plan=True)
    herd.ask("approve", id=manager.propose_plan(plan="First.")["request_id"])
    herd.crash()
    manager.delegate_work(task="First.")

    older = manager.propose_plan(plan="Second.")["request_id"]
    with refused("denied"):
        manager.delegate_work(task="Second.")
    newer = manager.propose_plan(plan="Third.")["request_id"]
    with refused("conflict", "newer plan"):
        herd.ask("approve", id=older)
    herd.ask("approve", id=newer)

    give(herd, "Two.")  # it joins work under way, and so keeps its options
    with refused("denied"):
        manager.delegate_work(task="Fourth.")
    give(herd, None, plan=False)
    assert manager.delegate_work(task="Fourth.")["state"] == "active"


def test_a_policy_can_ask_for_a_plan_always(herd, manager):
    herd.add_policy('forbid (principal, action == Action::"delegate_work", resource) unless { context.plan_approved };')
    with refused("denied"):
        manager.delegate_work(task="Do it.")
    herd.ask("approve", id=manager.propose_plan(plan="Do it.")["request_id"])
    assert manager.delegate_work(task="Do it.")["state"] == "active"


@pytest.mark.slow
def test_a_goal_that_answers_a_plan_keeps_the_gate(herd):
    run = herd.spawn("run", "--plan", "Add a flag.")
    manager = herd.launch_of()
    manager.receive("operator")
    manager.propose_plan(plan="1. Rewrite all.")
    manager.finish("My plan waits.")
    assert outcome_of(run).returncode == 3
    give(herd, "Make it smaller.")
    manager.receive("operator")
    with refused("denied", "propose_plan"):
        manager.delegate_work(task="Add it.")
