import ast
from pathlib import Path

import pytest

import herdsman
from herdsman.model.states import ProcessState
from herdsman.store.tables import Session
from tests.rig.waiting import until

RUN_STATE = {
    *("lifecycle", "pause_cause", "pause_reason", "awaited_account"),
    *("process_state", "queued_since", "wait_reason", "token_hash", "pid", "pid_started", "bridge_pid"),
    *("activity", "tool", "turn_ending", "silent_since"),
}


def assigns_run_state(file):
    targets = (node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Attribute))
    return any(
        node.attr in RUN_STATE and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) != "self"
        for node in targets
    )


def test_one_module_changes_the_run_state():
    package = Path(herdsman.__file__).parent
    files = [*(package / "core").rglob("*.py"), *(package / "hub").rglob("*.py")]
    assert set(Session.__mapper__.attrs.keys()) >= RUN_STATE
    assert list(filter(assigns_run_state, files)) == [package / "core/sessions/run_state.py"]


def test_no_process_is_launched_beside_one_that_is_stopping():
    session = Session(process_state=ProcessState.STOPPING)
    with pytest.raises(AssertionError, match="cannot move from stopping to running"):
        session.process_state = ProcessState.RUNNING


@pytest.mark.slow
def test_a_continued_agent_owes_nothing_of_its_last_task(herd, owner):
    agent = herd.agent(owner)
    agent.attach_handoff(files=["README.md"])
    agent.ask_owner(question="Which way?")
    agent.finish("Half of the old task.")
    until(lambda: herd.events("turn.ended"))
    owner.stop_agent(agent="helper")

    owner.continue_agent(session="helper", task="Something else.")
    (again := herd.launch_of(agent.id)).receive("task")
    again.fail("Please log in.", code=-32000)
    result = owner.receive("result", outcome="failed")
    assert ("old task" in result["text"], "evidence" in result) == (False, False)


@pytest.mark.parametrize(("assigned", "status"), [(True, "paused"), (False, "ended")])
def test_the_reason_for_a_pause_ends_with_that_pause(herd, manager, assigned, status):
    lead = herd.lead(manager) if assigned else herd.start("lead")
    lead.fail("Please log in.", code=-32000)
    assert "log in" in herd.wait_status(lead, "paused")["reason"]
    row = herd.ask("stop", session=lead.id)
    assert (row["status"], row["reason"]) == (status, None)
