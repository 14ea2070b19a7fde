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


@pytest.mark.slow
def test_the_log_of_an_old_check_goes_and_its_ref_says_so(herd, manager):
    herd.merge_unasked(check="! ls *.txt")
    herd.ask("say", session=manager.id, text="Mine stays.", attachments={"check of mine.txt": "bWluZQ=="})
    refs = {}
    for name in ("old", "young"):
        manager.integrate_branch(branch=name, expected_head=herd.finished_lead(manager, name).head)
        refs[name] = manager.receive("integration", outcome="check_failed")["evidence"]
        herd.set_clock(20 * DAY)
    herd.configure("[hub]\nretention_days = 30")
    herd.skip_until(lambda: "retention_days" in manager.read_evidence(ref=refs["old"])["text"], seconds=3600)
    assert manager.read_evidence(ref=refs["young"])["text"] == "young.txt\n"
    assert manager.read_evidence(ref=manager.receive("operator")["evidence"])["text"] == "mine"
    assert [herd.ask("last_check", branch=name)["output"] for name in refs] == ["", "young.txt\n"]
