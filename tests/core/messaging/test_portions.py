import json
import re

import pytest

from herdsman import Client
from herdsman.client.bridge.turn_end import TurnEnd
from herdsman.client.endpoint import Endpoint
from tests.rig.players import envelopes_in
from tests.rig.waiting import until


def read_all(reader, ref):
    text, offset = "", 0
    while offset is not None:
        page = reader.read_evidence(ref=ref, offset=offset, limit=10**30)
        assert len(json.dumps(page)) < 32_000
        text, offset = text + page["text"], page["next_offset"]
    return text


def send(sender, receiver, texts, **more):
    return [sender.message_peer(session=receiver.id, message=text, **more)["id"] for text in texts]


def ids(messages):
    return [message["id"] for message in messages]


def next_prompt(player):
    count = len(player.prompts)
    player.finish()
    return until(lambda: player.prompts[count:])[0]


@pytest.fixture
def peer(herd):
    return herd.join("lead", name="peer")


def test_a_backlog_comes_over_several_turns_in_order(herd, me):
    lead = herd.start("lead")
    sent = send(me, lead, ["x" * 45_000] * 3 + ["short"])
    assert [ids(envelopes_in(next_prompt(lead))) for _ in range(2)] == [sent[:2], sent[2:]]
    assert lead.prompts[-2].endswith("come after these: 2.")


def test_a_long_text_is_cut_and_comes_again_with_the_same_ref(herd, me):
    lead, text = herd.start("lead"), "x" * 100_000 + "the end"
    send(me, lead, [text])
    lead.finish()
    first = lead.receive("message")
    assert (first["text"], first["cut"]) == (text[:100_000], "100000")
    lead.fail()
    herd.skip_until(lambda: lead.unread, 1)
    assert lead.receive("message", redelivered="true")["ref"] == first["ref"]
    assert read_all(lead, first["ref"]) == text


def test_quiet_messages_neither_hold_up_a_waking_one_nor_start_a_turn(herd, me):
    lead = herd.start_idle("lead")
    quiet = send(me, lead, ["x" * 60_000] * 2, delivery="quiet")
    waking = send(me, lead, ["Look."])
    assert ids(envelopes_in(until(lambda: lead.prompts[1:])[0])) == [quiet[0], *waking]
    herd.let_wait(lead)
    assert len(lead.prompts) == 2


def test_a_compaction_does_not_wait_behind_quiet_messages(herd, me, meanwhile):
    lead = herd.start_idle("lead")
    lead.offer("compact")
    send(me, lead, ["x" * 60_000] * 2, delivery="quiet")
    compacted = meanwhile(me.compact_session, session=lead.id, instructions="Keep the plan.")
    assert until(lambda: lead.prompts[1:]) == ["/compact Keep the plan."]
    lead.finish()
    assert compacted.result()["status"] == "compacted"


def test_a_backlog_is_not_all_steered_into_one_turn(herd, me):
    herd.configure(played_as="codex")
    lead = herd.start("lead")
    sent = send(me, lead, ["x" * 45_000] * 4)
    until(lambda: len(lead.unread) == 2)
    assert ids(envelopes_in(next_prompt(lead))) == sent[2:]


@pytest.mark.slow
def test_the_digest_of_a_new_conversation_leaves_room_for_its_messages(herd, manager):
    lead = herd.lead(manager, task=(task := "a step\n" * 30_000))
    lead.finish("\n" * 10_000 + "So far.")
    manager.receive("result")
    manager.stop_lead(branch="work")
    herd.forgetful = True
    manager.resume_work(branch="work", instruction="x" * 70_000)
    lead = herd.launch_of(lead.id)
    assert lead.receive("instruction")["text"] == "x" * 70_000
    assert len(lead.prompts[0]) < 110_000
    assert "So far." in lead.prompts[0]
    assert read_all(lead, re.search(r"the ref (e\d+) has all", lead.prompts[0])[1]) == task


def test_an_inbox_has_the_oldest_that_fit_and_counts_the_rest(me, peer):
    sent = send(peer, me, ["x" * 10_000] * 3 + ["y" * 30_000])
    results = [me.list_peers(), me.wait_for_messages(timeout=0), me.wait_for_messages(timeout=0)]
    assert [(ids(each["inbox"]), each.get("more")) for each in results] == [
        (sent[:2], 2),
        (sent[2:3], 1),
        (sent[3:], None),
    ]
    assert me.unread[-1]["text"] == "y" * 24_000


def test_a_long_result_carries_no_message_that_would_not_fit_beside_it(me, peer):
    send(peer, me, [text := '"\x01' * 20_000])
    ref = me.receive("message")["ref"]
    assert read_all(me, ref) == text
    send(peer, me, ["x" * 20_000])
    page = me.read_evidence(ref=ref)
    assert (page.get("inbox"), page["more"]) == (None, 1)


def test_a_script_gets_whole_texts(me, peer):
    send(peer, me, texts := ["x" * 200_000] * 2)
    inbox = Client(token=me.token, url=me.url).wait_for_messages(timeout=0)["inbox"]
    assert [message["text"] for message in inbox] == texts


def test_a_hook_gets_a_portion_with_the_message_that_wakes(herd, me, peer):
    quiet = send(peer, me, ["x" * 20_000] * 2, delivery="quiet")
    waking = send(peer, me, ["Look."])
    verdict = TurnEnd(herd.home, Endpoint.resolve(me.token, me.url)).verdict(continued=False)
    reason = json.loads(verdict)["reason"]
    assert ids(envelopes_in(reason)) == [quiet[0], *waking]
    assert "1 more" in reason


def test_a_peers_long_answer_is_cut_and_has_a_ref(herd, me, meanwhile):
    lead = herd.start_idle("lead")
    asked = meanwhile(me.prompt_peer, session=lead.id, prompt="Why?")
    lead.receive("prompt")
    lead.finish(text := "x" * 50_000)
    assert asked.result()["answer"] == text[:24_000]
    assert read_all(me, asked.result()["ref"]) == text


def test_a_result_that_is_too_long_is_shortened_and_has_a_ref(herd, manager):
    herd.lead(manager, task=(task := "x" * 50_000))
    listed = manager.list_staff()
    assert len(json.dumps(listed)) < 25_000
    assert json.loads(read_all(manager, listed["ref"]))["work"][0]["task"] == task


def test_a_long_history_keeps_its_newest_entries(herd, me):
    lead = herd.start("lead")
    for number in range(200):
        lead.use_tool(f"{'grep ' * 50}{number}")
    herd.let_wait(lead)
    activity, found = (
        me.read_activity(session=lead.id, limit=200),
        me.search_output(session=lead.id, text="grep " * 40, limit=200),
    )
    assert max(len(json.dumps(result)) for result in (activity, found)) < 25_000
    assert activity["calls"][-1]["tool"] == found["matches"][0]["lines"][-1] == f"{'grep ' * 50}199"
    assert len(json.loads(read_all(me, activity["ref"]))["calls"]) == 200
