import json
import subprocess
from pathlib import Path

import pytest

from tests.rig.herd import outcome_of


def status_and_code(done):
    return done.returncode, json.loads(done.stdout)["error"]["code"]


def test_call_prints_the_result_or_the_error_as_one_object(herd, manager):
    as_manager = {"env": {"HERDSMAN_TOKEN": manager.token}}
    herd.join("lead").message_supervisor(message="Not for a script's result.")
    listed = herd.shell("call", "list_staff", **as_manager)
    assert (listed.returncode, json.loads(listed.stdout).keys()) == (0, {"hub", "staff", "work", "goals"})

    failed = herd.shell("call", "stop_lead", '{"branch": "absent"}', "--json", **as_manager)
    assert status_and_code(failed) == (1, "not_found")
    assert json.loads(failed.stdout)["hub"] == json.loads(listed.stdout)["hub"]
    assert status_and_code(herd.shell("call", "list_staff")) == (1, "denied")


def test_a_dash_reads_the_arguments_from_standard_input(herd, manager):
    command = herd.spawn(
        "call",
        "message_supervisor",
        "-",
        env={"HERDSMAN_TOKEN": herd.join("lead").token},
        stdin=subprocess.PIPE,
        encoding="utf-8",
    )
    command.stdin.write('\ufeff{"message": "Grüße 🐑"}\r\n')
    assert outcome_of(command).returncode == 0
    assert manager.receive("message")["text"] == "Grüße 🐑"


@pytest.mark.parametrize(
    "words", [[], ["any", "{"], ["any", "[]"], ["any", '{"a": NaN}'], ["any", "-"], ["any", "{}", "more"]]
)
def test_wrong_usage_is_json_too_and_starts_no_hub(cold_herd, words):
    wrong = cold_herd.shell("call", *words, env={"HERDSMAN_TOKEN": "any"})
    assert (*status_and_code(wrong), wrong.stderr) == (2, "invalid_argument", "")
    assert not cold_herd.home.is_held()


def test_endless_input_is_refused_at_the_limit(cold_herd):
    with Path("/dev/zero").open("rb") as endless:
        refusal = cold_herd.shell("call", "any", "-", env={"HERDSMAN_TOKEN": "any"}, stdin=endless)
    assert status_and_code(refusal) == (1, "too_large")
