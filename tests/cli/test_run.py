import json
import re
import signal

import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import refused, until


def ask_to_merge(herd):
    """Play the Manager that `run` started, and its Lead, up to the request to merge."""
    manager = herd.launch_of()
    assert manager.receive("operator")["text"] == "Greet."
    lead = herd.lead(manager)
    manager.finish("Delegated.")
    herd.wait_status(manager, "idle")
    head = lead.folder.commit("hello.txt")
    lead.finish("It greets.\x1b]0;title\x07")
    manager.receive("result")
    manager.integrate_branch(branch="work", expected_head=head)
    manager.finish("Asked.")
    herd.wait_status(manager, "idle")
    return manager


@pytest.mark.slow
def test_on_a_terminal_the_person_decides_in_place(herd, terminal):
    run = herd.spawn("run", "Greet.", stdin=terminal.theirs, stderr=terminal.theirs)
    manager = ask_to_merge(herd)
    terminal.answer("Approve?", "y")
    manager.receive("integration", outcome="merged")
    manager.remove_worktree(branch="work")
    terminal.answer("Approve?", "n")
    terminal.answer("Why?", "I want a look.")
    herd.wait_status(manager, "thinking")
    until(lambda: not herd.ask("approvals")["approvals"])
    manager.finish("Merged.")
    assert "I want a look." in manager.receive("removal", outcome="denied")["text"]
    manager.finish("It is on main.")

    ended = outcome_of(run)
    assert (ended.returncode, ended.stdout.splitlines()[0]) == (0, "It is on main.")
    assert herd.repo.has("hello.txt")
    assert "It greets.\\x1b]0;title\\x07" in terminal.screen


@pytest.mark.slow
def test_while_it_asks_it_offers_the_diff_and_goes_on_telling_each_event_with_its_own_time(herd, terminal):
    herd.spawn("run", "Greet.", stdin=terminal.theirs, stderr=terminal.theirs)
    manager = ask_to_merge(herd)
    terminal.answer("[d]iff", "d")
    terminal.wait_for("+++ b/hello.txt")
    until(lambda: terminal.read() or terminal.screen.count("Approve?") == 2)
    terminal.press("ye")
    herd.set_clock(600)
    herd.ask("say", session=manager.id, text="More.")
    manager.receive("operator")
    manager.delegate_work(task="Meanwhile.", branch="other")
    terminal.wait_for("task to other: Meanwhile.")
    assert re.search(r"1[01]:\d\d  manager +task to other", terminal.screen)
    terminal.type("s")
    until(lambda: herd.repo.has("hello.txt"))


@pytest.mark.slow
def test_a_question_that_is_answered_elsewhere_does_not_hold_it_up(herd, terminal):
    run = herd.spawn("run", "Greet.", stdin=terminal.theirs, stderr=terminal.theirs)
    manager = ask_to_merge(herd)
    terminal.wait_for("Approve?")
    herd.shell("approve", "work", "--yes")
    manager.receive("integration", outcome="merged")
    manager.finish("It is on main.")
    assert outcome_of(run).returncode == 0
    terminal.wait_for("It no longer waits for you.")


@pytest.mark.slow
def test_with_no_terminal_it_exits_with_3_and_can_be_come_back_to(herd):
    run = herd.spawn("run", "Greet.", "--json")
    manager = ask_to_merge(herd)
    waiting = outcome_of(run)
    (request,) = json.loads(waiting.stdout)["approvals"]
    assert (waiting.returncode, herd.repo.has("hello.txt")) == (3, False)

    with refused("invalid_argument", "--yes"):
        herd.cli("approve", request["id"])
    herd.cli("approve", request["id"], "--yes")
    manager.receive("integration", outcome="merged")
    back = herd.spawn("run", "--json")
    manager.finish("It is on main.")
    end = json.loads(outcome_of(back).stdout)
    assert (end["answer"], [row["merged"] for row in end["assignments"]]) == ("It is on main.", [True])


def test_ctrl_c_leaves_the_work_running_and_says_how_to_come_back(herd):
    run = herd.spawn("run", "Greet.")
    manager = herd.launch_of()
    manager.receive("operator")
    assert "started" in run.stderr.readline()
    run.send_signal(signal.SIGINT)
    left = outcome_of(run)
    assert (left.returncode, "herdsman run " in left.stderr, "herdsman pause" in left.stderr) == (130, True, True)
    assert herd.row(manager)["status"] == "thinking"


@pytest.mark.slow
def test_a_manager_that_cannot_log_in_ends_the_run_and_the_goal_is_kept_once(herd):
    run = herd.spawn("run", "Greet.")
    manager = herd.launch_of()
    manager.receive("operator")
    manager.fail("Authentication required", code=-32000)
    failed = outcome_of(run)
    assert (failed.returncode, "log in" in failed.stderr) == (1, True)

    run = herd.spawn("run", "Greet.", env={"API_KEY": "now set"})
    again = herd.launch_of(manager.id)
    again.receive("operator")
    assert (again.unread, again.environment["API_KEY"]) == ([], "now set")
    again.finish("Hello.")
    assert outcome_of(run).stdout == "Hello.\n"


@pytest.mark.slow
def test_it_starts_a_killed_hub_again_but_not_a_stopped_one(herd):
    run = herd.spawn("run", "Greet.")
    herd.launch_of().receive("operator")
    herd.kill_hub()
    herd.launch_of().receive("operator", redelivered="true")
    herd.cli("hub", "stop")
    assert "The hub was stopped" in outcome_of(run).stderr
    assert not herd.home.is_held()


@pytest.mark.slow
def test_bad_input_is_explained_and_starts_nothing(herd):
    with refused("invalid_argument", "not in a Git repository", "git init"):
        herd.cli("run", "Greet.", cwd=herd.root)
    herd.repo.git("init", "--quiet", "../empty")
    with refused("invalid_argument", "no commit"):
        herd.cli("run", "Greet.", cwd=herd.root / "empty")
    with refused("invalid_argument", "blank"):
        herd.cli("run", " ")
    with refused("not_found", "no Manager"):
        herd.cli("run")
    herd.configure('[integration]\nstratgy = "merge"')
    with refused("invalid_argument", herd.home.config, "stratgy", "`strategy`"):
        herd.cli("run", "Greet.")
    herd.home.config.unlink()
    with refused("not_found", "No harness"):
        herd.cli("run", "Greet.", env=herd.bare_path())
    assert herd.ask("status", all=True)["sessions"] == []
