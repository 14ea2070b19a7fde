"""`attach`, with a terminal program that runs each line that is typed at it."""

import json
import os
import re
import shlex
import signal
import termios

import pytest

from herdsman.client.connection import running_hub
from tests.rig.herd import HERDSMAN
from tests.rig.waiting import PATIENCE, is_running, refused, until

PROGRAM = ["sh", "-c", 'echo "pid $$ resumes $0."; while :; do read line && eval "$line"; done', "{conversation}"]
BORROWED = "open in a terminal"


@pytest.fixture
def attach(herd, terminal):
    """Returns the command once its program runs, with that one's pid as `program`."""
    herd.add_settings(f'terminal = {json.dumps(PROGRAM)}\nenv = {{ NOTE = "configured" }}\n')

    def open_lead(lead):
        command = herd.spawn("attach", lead.branch, **terminal.as_controlling)
        terminal.wait_for(f"resumes {lead.conversation}.")
        command.program = int(re.findall(r"pid (\d+) resumes", terminal.screen)[-1])
        return command

    return open_lead


def run(terminal, line):
    """Have the program run a line, and return what the screen shows of that."""
    seen = len(terminal.screen)
    terminal.type(f"{line}; echo o''ver")
    terminal.wait_for("over\r\n")
    return terminal.screen[seen:]


def leave(terminal, command):
    terminal.type("exit 0")
    assert command.wait(PATIENCE) == 0


def outlast_a_look(herd):
    for _ in range(3):
        herd.skip(2)


@pytest.mark.slow
def test_a_lead_at_work_is_the_persons_until_they_quit_and_then_goes_on_and_reports(herd, manager, terminal, attach):
    lead = herd.lead(manager)
    lead.say("I begin.")
    until(lambda: "I begin." in manager.read_staff_transcript(branch="work")["text"])
    command = attach(lead)
    assert not is_running(lead.pid)
    assert (herd.row(lead)["status"], BORROWED in herd.row(lead)["reason"]) == ("paused", True)
    shown = run(terminal, 'echo "$(pwd -P) $NOTE $HERDSMAN_PORT ${HERDSMAN_TOKEN-tokenless}"')
    assert f"{lead.folder.path} configured {lead.environment['HERDSMAN_PORT']} tokenless" in shown
    manager.message_staff(branch="work", message="Mind the tests.")

    leave(terminal, command)
    terminal.wait_for("work is Herdsman's again.")
    again = herd.launch_of(lead.id)
    assert again.conversation == lead.conversation
    assert "handed it back" in again.receive("instruction")["text"]
    again.receive("operator")
    assert [message["text"] for message in again.unread] == ["Mind the tests."]
    again.finish("All done.")
    text = manager.receive("result", quotes="1")["text"]
    assert (text.startswith("All done."), "> I had this conversation open in my own terminal" in text) == (True, True)
    assert [message["outcome"] for message in manager.unread] == ["paused", "resumed"]


@pytest.mark.slow
def test_a_prompt_that_the_lead_had_not_begun_on_comes_again(herd, manager, terminal, attach):
    leave(terminal, attach(lead := herd.lead(manager)))
    assert herd.launch_of(lead.id).receive("task")["redelivered"] == "true"


@pytest.mark.slow
def test_an_idle_lead_is_woken_only_if_its_branch_has_moved(herd, manager, terminal, attach):
    lead = herd.finished_lead(manager)
    leave(terminal, attach(lead))
    herd.wait_status(lead, "idle")
    assert len(herd.events("session.launched")) == 1

    command = attach(lead)
    head = lead.folder.commit("more.txt", "more\n")
    leave(terminal, command)
    (again := herd.launch_of(lead.id)).receive("instruction")
    again.finish()
    manager.receive("result", head=head)


@pytest.mark.slow
def test_the_manager_is_not_woken_to_hear_of_it(herd, terminal, attach):
    manager = herd.start("manager")
    lead = herd.lead(manager)
    herd.let_wait(manager)
    leave(terminal, attach(lead))
    assert (herd.row(manager)["status"], len(manager.prompts)) == ("idle", 1)


@pytest.mark.slow
def test_nothing_but_the_hand_back_takes_the_lead_or_its_worktree_from_the_person(herd, manager, terminal, attach):
    lead = herd.finished_lead(manager)
    request = manager.remove_worktree(branch="work")["request_id"]
    command = attach(lead)
    assert herd.ask("resume")["restarted"] == []
    for attempt in (
        lambda: manager.resume_work(branch="work", instruction="Go on."),
        lambda: manager.remove_worktree(branch="work"),
        lambda: herd.ask("approve", id=request),
        lambda: herd.cli("takeover", "work"),
        lambda: herd.cli("attach", "work"),
    ):
        with refused("conflict", "The person has work open in a terminal"):
            attempt()
    with refused("conflict", "has not borrowed"):
        herd.ask("hand_back", session=lead.id, pid=os.getpid())

    leave(terminal, command)
    herd.ask("approve", id=request)
    assert not lead.folder.path.exists()


@pytest.mark.slow
def test_a_stop_meanwhile_takes_effect_at_the_hand_back(herd, manager, terminal, attach):
    command = attach(lead := herd.lead(manager))
    manager.stop_lead(branch="work")
    herd.ask("stop", session=lead.id)
    with refused("conflict", BORROWED):
        manager.resume_work(branch="work", instruction="Go on.")
    leave(terminal, command)
    terminal.wait_for("and stays paused.")
    assert (herd.ask("resume")["restarted"], herd.row(lead)["reason"]) == ([], None)
    assert manager.resume_work(branch="work", instruction="Go on.")["relaunched"]


@pytest.mark.slow
def test_a_lead_that_had_failed_goes_back_to_that_pause(herd, manager, terminal, attach):
    (lead := herd.lead(manager)).fail("Log in first.", code=-32000)
    reason = herd.wait_status(lead, "paused")["reason"]
    command = attach(lead)
    assert herd.ask("resume")["restarted"] == []
    leave(terminal, command)
    assert herd.row(lead)["reason"] == reason
    assert herd.ask("resume")["restarted"] == ["work"]


@pytest.mark.slow
def test_the_lead_stays_the_persons_while_the_program_outlives_attach_and_the_hub(herd, manager, terminal, attach):
    command = attach(lead := herd.lead(manager))
    request = herd.root / "request"
    approve = f"{shlex.join(HERDSMAN)} approve a1 --yes > {request} 2>&1"
    wait_for = "until [ -e {0} ] || [ ! -d {1} ]; do sleep 0.02; done".format
    steps = f"{wait_for(herd.root / 'go', herd.root)}; {approve}; {wait_for(herd.root / 'never', herd.root)}; exit"
    terminal.type(f"trap '' HUP; echo dea''f; {steps}")
    terminal.wait_for("deaf")
    try:
        command.kill()
        command.wait()
        herd.crash()
        (herd.root / "go").touch()
        until(lambda: request.exists() and "An agent started this process" in request.read_text())
        outlast_a_look(herd)
        assert BORROWED in herd.row(lead)["reason"]
    finally:
        os.kill(command.program, signal.SIGKILL)
    herd.launch_of(lead.id).receive("instruction")


@pytest.mark.slow
def test_closing_the_terminal_hands_the_lead_back(herd, manager, terminal, attach):
    command = attach(lead := herd.lead(manager))
    terminal.close()
    herd.launch_of(lead.id).receive("instruction")
    assert not is_running(command.program)


@pytest.mark.slow
def test_quitting_does_not_start_a_stopped_hub_and_its_next_start_hands_back(herd, manager, terminal, attach):
    command = attach(lead := herd.lead(manager))
    herd.stop_hub()
    leave(terminal, command)
    terminal.wait_for("The hub is stopped.")
    assert not running_hub(herd.home)
    herd.start_hub()
    herd.launch_of(lead.id).receive("instruction")


@pytest.mark.slow
def test_ctrl_c_is_the_programs_and_one_that_crashes_leaves_the_terminal_as_it_was(herd, manager, terminal, attach):
    modes = termios.tcgetattr(terminal.theirs)
    command = attach(lead := herd.lead(manager))
    run(terminal, "trap 'echo caug\"\"ht' INT")
    terminal.press("\x03")
    terminal.wait_for("caught")
    terminal.type("stty raw -echo; exit 7")
    terminal.wait_for("sh exited with status 7. work is Herdsman's again.")
    assert command.wait(PATIENCE) == 1
    assert termios.tcgetattr(terminal.theirs) == modes
    herd.launch_of(lead.id).receive("instruction")


@pytest.mark.slow
def test_the_program_neither_joins_as_a_second_session_nor_approves(herd, manager, terminal, attach):
    lead = herd.finished_lead(manager)
    command = attach(lead)
    herdsman = f"env -i HERDSMAN_HOME=$HERDSMAN_HOME {shlex.join(HERDSMAN)}"
    assert "An agent started this process" in run(terminal, f"{herdsman} approve a1 --yes")
    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert re.search(r'"tools": ?\[\]', run(terminal, f"echo '{listing}' | {herdsman} mcp --connected"))
    assert [row["name"] for row in herd.ask("status", all=True)["sessions"]] == ["manager", "work"]
    leave(terminal, command)


def test_json_has_the_output_to_itself(herd, manager, terminal):
    herd.add_settings('terminal = ["echo", "on the screen"]\n')
    lead = herd.finished_lead(manager)
    assert herd.cli("attach", "work", stdin=terminal.theirs, stderr=terminal.theirs)["session"] == lead.id
    terminal.wait_for("on the screen")


@pytest.mark.slow
def test_an_adapter_that_came_with_no_terminal_program_gets_the_persons_own(herd, manager, terminal):
    herd.configure(played_as="claude")
    lead, path = herd.finished_lead(manager), herd.bare_path()
    with refused("not_found", "`claude` is not on PATH"):
        herd.cli("attach", "work", env=path)
    (own := herd.root / "bin/claude").write_text('#!/bin/sh\necho "own $*"\n')
    own.chmod(0o700)
    herd.spawn("attach", "work", env=path, **terminal.as_controlling)
    terminal.wait_for(f"own --resume {lead.conversation}")


@pytest.mark.slow
def test_a_program_that_does_not_start_hands_the_lead_back(herd, manager, terminal):
    herd.add_settings('terminal = ["no-such-program"]\n')
    lead = herd.lead(manager)
    command = herd.spawn("attach", "work", **terminal.as_controlling)
    terminal.wait_for("Could not start no-such-program")
    assert command.wait(PATIENCE) == 1
    herd.launch_of(lead.id).receive("instruction")


@pytest.mark.slow
def test_a_lead_that_cannot_be_opened_is_not_paused(herd, manager, latch):
    recipe = f"terminal = {json.dumps(PROGRAM)}\n"
    lead = herd.lead(manager)
    with refused("unsupported", "`played`", "herdsman chat work", "[harnesses.played]"):
        herd.cli("attach", "work")
    herd.add_settings(recipe)
    with refused("invalid_argument", "needs a terminal"):
        herd.cli("attach", "work")
    with refused("denied"):
        herd.cli("attach", "work", env={"HERDSMAN_TOKEN": lead.token})

    herd.capabilities = {"mcpCapabilities": {"http": True}}
    herd.lead(manager, "forgetful")
    with refused("unsupported", "cannot resume", "herdsman chat forgetful"):
        herd.cli("attach", "forgetful")

    herd.add_settings(f"[worktrees]\nsetup = {json.dumps(latch.line)}\n")
    manager.delegate_work(task="Do the work.", branch="new")
    manager.delegate_work(task="Do the work.", branch="own", harness="builtin", model="anthropic:any")
    with refused("conflict", "no conversation"):
        herd.cli("attach", "new")
    with refused("unsupported", "`builtin`", "herdsman chat own"):
        herd.cli("attach", "own")
    assert not herd.events("session.paused")


@pytest.mark.slow
def test_the_program_has_the_worktrees_virtual_environment(herd, manager, terminal, attach):
    lead = herd.lead(manager)
    (lead.folder.path / ".venv").mkdir()
    herd.environment["VIRTUAL_ENV"] = f"{herd.repo.path}/.venv"
    command = attach(lead)
    assert f"{lead.folder.path}/.venv" in run(terminal, "echo $VIRTUAL_ENV")
    leave(terminal, command)
