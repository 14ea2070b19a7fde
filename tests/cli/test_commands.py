import json
import os
import subprocess
import sys

import pytest

from herdsman.cli.parser import build_parser
from tests.rig.herd import outcome_of
from tests.rig.waiting import refused


@pytest.mark.slow
def test_a_session_is_started_spoken_to_shown_and_stopped(herd):
    started = herd.cli("start", "lead", "--name", "helper")
    lead = herd.launch_of(started["session"])
    herd.wait_status(lead, "idle")
    herd.cli("say", "helper", "Hello.")
    assert lead.receive("operator")["from"] == "operator"
    lead.use_tool("ls \x1b[2J")
    herd.wait_status(lead, "tool")
    assert f"helper {lead.id} lead tool - - ls \\x1b[2J" in " ".join(herd.shell("status").stdout.split())
    assert "Hello." in herd.shell("messages").stdout

    assert herd.cli("stop", "helper")["status"] == "ended"
    assert herd.cli("status")["sessions"] == []
    with refused("offline"):
        herd.cli("say", lead.id, "Too late.")


def test_a_project_has_one_manager_and_a_hub_one_chief(herd, manager):
    (herd.root / "link").symlink_to(herd.repo.path)
    for folder in (herd.root / "link", herd.repo.path / ".git", herd.lead(manager).folder.path):
        with refused("conflict", manager.id):
            herd.cli("join", "manager", cwd=folder)
    herd.cli("join", "chief", cwd=herd.root)
    with refused("conflict", "Chief"):
        herd.cli("join", "chief")


def test_events_resume_from_a_sequence_number_and_follow(herd, manager):
    seen = herd.ask("events")["events"][-1]["seq"]
    feed = herd.spawn("events", "--since", str(seen), "--follow", "--json")
    lead = herd.join("lead")
    event = json.loads(feed.stdout.readline())
    assert (event["seq"], event["type"], event["session"]) == (seen + 1, "session.appeared", lead.id)


def test_a_sessions_token_runs_none_of_the_persons_commands(herd, manager):
    for command in (["join", "lead"], ["run", "Goal."], ["hub", "stop"], ["deny", "a1"], ["trust", "--yes"]):
        for token in (manager.token, "of another hub"):
            with refused("denied"):
                herd.cli(*command, env={"HERDSMAN_TOKEN": token})


@pytest.mark.parametrize("words", [[], ["sttus"], ["join", "agent"], ["say", "only-one"]])
def test_wrong_usage_exits_with_2_and_starts_no_hub(cold_herd, words):
    wrong = cold_herd.shell(*words, "--json")
    assert (wrong.returncode, json.loads(wrong.stdout)["error"]["code"]) == (2, "invalid_argument")
    assert not cold_herd.home.is_held()


def test_a_closed_pipe_ends_a_command_quietly(herd):
    reader, writer = os.pipe()
    os.close(reader)
    assert outcome_of(herd.spawn("status", stdout=writer)).stderr == ""
    os.close(writer)


def test_the_commands_that_only_ask_the_hub_import_no_library():
    modules = "herdsman.cli.main, herdsman.cli.run, herdsman.cli.sessions, herdsman.cli.hub, herdsman.cli.hook"
    modules += ", herdsman.cli.status, herdsman.cli.call, herdsman.client.bridge.main"
    script = f"import sys; before = set(sys.modules); import {modules}; print(*set(sys.modules) - before)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"herdsman"}


@pytest.mark.slow
def test_a_hub_needs_neither_protocols_sdk_to_answer_a_command():
    script = "import sys, herdsman.hub.server; print(*sys.modules)"
    assert {"acp", "mcp"}.isdisjoint(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        (["start", "lead", "--name", "x", "Work."], "task", "Work."),
        (["call", "list_staff", "--json", "{ }"], "given", "{ }"),
        (["policy", "explain", "lead", "--json", "ask_owner"], "action", "ask_owner"),
        (["say", "x", "--", "-v"], "text", "-v"),
    ],
)
def test_a_flag_may_stand_between_a_commands_words(words, name, value):
    assert getattr(build_parser().parse_args(words), name) == value
