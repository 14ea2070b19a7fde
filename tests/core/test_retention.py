import pytest

from tests.rig.waiting import until

DAY = 86_400


def talk(herd, lead, calls):
    for number in range(calls):
        lead.use_tool(f"{lead.branch} step {number}.")
    herd.let_wait(lead)


def steps_of(manager, lead):
    return manager.read_staff_transcript(session=lead.id, limit=1000)["text"].count(" step ")


@pytest.mark.slow
def test_old_transcripts_and_events_go_but_a_recap_the_messages_and_the_evidence_stay(herd, manager):
    live, ended = herd.lead(manager, "live"), herd.start("lead", name="ended")
    ended.branch = "ended"
    talk(herd, live, 600)
    talk(herd, ended, 3)
    herd.ask("stop", session="ended")
    ref = manager.receive("result")["ref"]
    herd.set_clock(20 * DAY)
    talk(herd, young := herd.lead(manager, "young"), 40)
    herd.set_clock(20 * DAY)
    herd.skip(3600)
    assert (steps_of(manager, live), len(herd.events("work.started"))) == (600, 2)

    messages = herd.ask("messages")["messages"]
    herd.configure("[hub]\nretention_days = 30")
    herd.skip_until(lambda: steps_of(manager, live) == 29, seconds=3600)
    until(lambda: not manager.search_output(text="ended step")["matches"])
    assert (steps_of(manager, young), [event["branch"] for event in herd.events("work.started")]) == (40, ["young"])
    assert [match["name"] for match in manager.search_output(text="step 1.")["matches"]] == ["young"]
    assert (herd.ask("messages")["messages"], "I wait." in manager.read_evidence(ref=ref)["text"]) == (messages, True)
