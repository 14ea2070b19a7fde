import time

import pytest

from herdsman.cli.times import deadline
from tests.rig.backlog import Backlog
from tests.rig.waiting import refused


def test_goals_are_listed_by_priority_and_age_but_after_those_that_they_build_on(herd):
    backlog = Backlog(herd)
    late, usual = backlog.add("Late.", priority=5), backlog.add("# Usual\n\nWith details.")
    urgent = backlog.add("Urgent.", priority=1, after=[late])
    rows = backlog.ask("goals")["goals"]
    assert [(row["goal"], row["title"]) for row in rows] == [(usual, "Usual"), (late, "Late."), (urgent, "Urgent.")]
    assert {row["state"] for row in rows} == {"queued"}
    assert herd.ask("status")["sessions"] == []


def test_a_goal_cannot_wait_for_itself_or_for_none_that_exists(herd):
    backlog = Backlog(herd)
    first = backlog.add()
    second = backlog.add(after=[first])
    with refused("invalid_argument", "would wait for itself"):
        backlog.ask("edit", goal=first, after=[second])
    with refused("not_found", "no goal `g9`"):
        backlog.add(after=["g9"])
    assert [row["after"] for row in backlog.ask("goals")["goals"]] == [[], [first]]


@pytest.mark.slow
def test_the_commands_say_what_is_in_force_and_what_is_missing(herd):
    herd.configure('[integration]\nstrategy = "ff-only"')
    (herd.root / "goal é.md").write_bytes("\ufeffDrop Python 3.9\r\nin CI too\r\n".encode())
    (row,) = herd.cli("add", "--file", herd.root / "goal é.md", "--budget", "5")["goals"]
    assert (row["text"], row["budget"]) == ("Drop Python 3.9\nin CI too", 5)
    assert "`herdsman work` carries it on" in herd.shell("edit", "g1", "--priority", "1").stderr

    started = herd.shell("work", "--until", "8h", "--budget", "40")
    for words in ("under way until", "budget of $40.00", "3 goals at once", "waits for your approval", "Drop Python"):
        assert words in started.stdout
    assert "No check is set" in started.stderr
    assert "only one goal can land" in started.stderr
    assert "g1" in herd.shell("status").stdout
    assert herd.cli("work", "--stop")["shift"]["ending"] == "You stopped it."
    assert herd.shell("work", "--until", "soon").returncode == herd.shell("add").returncode == 2


@pytest.mark.parametrize(("text", "seconds"), [("30s", 30), ("8h", 28_800), ("1h30m", 5400), ("0.5d", 43_200)])
def test_a_deadline_is_a_span(text, seconds, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert deadline(text) == 1000 + seconds


@pytest.mark.parametrize("text", ["00:00", "7:00", "23:59"])
def test_a_deadline_is_the_next_such_time_of_day(text):
    moment = deadline(text)
    assert time.strftime("%H:%M", time.localtime(moment)) == text.zfill(5)
    assert 0 < moment - time.time() <= 25 * 3600


@pytest.mark.slow
def test_an_edit_reaches_the_manager_and_has_a_stuck_goal_tried_again(herd, manager, backlog):
    goal = backlog.start()
    lead = herd.lead(manager)
    backlog.ask("edit", goal=goal, text="Add a table.")
    assert "Add a table." in manager.receive("operator", goal=goal)["text"]
    assert "Add a table." in lead.list_agents()["inbox"][0]["text"]

    assert manager.finish_goal(goal=goal, summary="There is no data.", stuck=True)["state"] == "stuck"
    (item,) = herd.ask("status")["concerns"]
    assert "There is no data." in item["summary"]
    with refused("conflict", "herdsman edit"):
        manager.delegate_work(task="More.", goal=goal)
    backlog.ask("edit", goal=goal)
    assert "tried again" in manager.receive("operator", goal=goal)["text"]
    assert backlog.row(goal)["work"] == ["work"]


@pytest.mark.slow
def test_the_person_adds_to_a_task_that_still_waits(herd, manager):
    herd.merge_unasked()
    first = herd.finished_lead(manager, "first")
    manager.delegate_work(task="Write the page.", branch="page", after=["first"])
    assert herd.ask("say", session="page", text="In euros.")["added_to"] == "page"
    assert "In euros." in manager.receive("operator")["text"]
    manager.integrate_branch(branch="first", expected_head=first.head)
    task = herd.launch_of().receive("task")["text"]
    assert task.startswith("Write the page.")
    assert task.endswith("In euros.")


def test_a_goal_is_looked_for_only_in_the_project_at_hand(herd, backlog):
    ours, other = backlog.add(), herd.new_repo("other")
    theirs = herd.ask("add", text="Theirs.", folder=str(other.path))["goals"][0]["goal"]
    for command, arguments in (("edit", {"goal": theirs}), ("add", {"after": [theirs]})):
        with refused("not_found", f"in this project. Unfinished: {ours}."):
            backlog.ask(command, text="Changed.", **arguments)


def test_a_queued_goal_is_moved_but_not_ahead_of_one_that_it_builds_on(herd, backlog):
    first, urgent = backlog.add(), backlog.add(priority=1)
    last = backlog.add(after=[first])
    with refused("conflict", f"{last} builds on {first}"):
        herd.ask("move", goal=last, earlier=True)
    for _ in range(2):  # the second finds it at the front
        herd.ask("move", goal=first, earlier=True)
    assert [row["goal"] for row in backlog.ask("goals")["goals"]] == [first, urgent, last]
