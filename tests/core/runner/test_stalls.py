import pytest

from tests.rig.waiting import PATIENCE, until


@pytest.fixture(autouse=True)
def short_patience(herd):
    herd.configure("[limits]\nstall_after = 0.2")


@pytest.mark.slow
def test_a_silence_shows_in_the_row_and_is_told_once_and_nothing_is_ended(herd, manager):
    lead, clock = herd.lead(manager), herd.start("lead", name="clock")
    assert "silent" in manager.receive("session-status", outcome="stalled", session=lead.id, branch="work")["text"]
    row = herd.row(lead)
    assert (row["status"], row["reason"].startswith("silent since"), row["pid"]) == ("thinking", True, lead.pid)

    for _ in range(3):  # each new silence of another session proves that time enough has passed
        manager.receive("session-status", session=clock.id)
        clock.update("agent_thought_chunk", content={"type": "text", "text": "Hm."})
    assert [message for message in manager.pending() if message["session"] == lead.id] == []
    lead.finish()
    manager.receive("result", outcome="done")
    assert herd.row(lead)["reason"] is None


@pytest.mark.slow
def test_run_tells_the_person_of_a_silent_manager_and_a_wait_for_them_is_no_silence(herd):
    run = herd.spawn("run", "Greet.")
    manager = herd.launch_of()
    until(lambda: "is held up" in run.stderr.readline())

    manager.ask_permission(kind="execute", rawInput={"command": "git push"})
    herd.approval()
    clock = herd.start("chief")
    until(lambda: clock.id in [event["session"] for event in herd.events("session.stalled")])
    assert [event["session"] for event in herd.events("session.stalled")] == [manager.id, clock.id]
    assert run.wait(PATIENCE) == 3
