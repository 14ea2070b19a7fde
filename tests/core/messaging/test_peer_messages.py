import pytest

from tests.rig.waiting import refused


def texts(messages):
    return [message["text"] for message in messages]


def test_a_peer_has_your_role_in_any_project_and_is_never_guessed(herd, manager, me):
    near, far = herd.join("lead", name="builder"), herd.join("lead", herd.new_repo("other"), name="builder")
    listed = me.list_peers()
    assert (listed["self"]["name"], [row["name"] for row in listed["peers"]]) == ("me", ["builder", "builder-2"])
    with refused("denied", "peers-share-a-role"):
        me.message_peer(session=manager.id, message="Hello.")
    with refused("invalid_argument", "is you"):
        me.message_peer(session="me", message="Hello.")
    with refused("not_found", f"one of: builder ({near.id}), builder-2 ({far.id})."):
        me.message_peer(session="build", message="Hello.")
    herd.ask("stop", session=near.id)
    with refused("offline", "Live now: builder-2"):
        me.message_peer(session="builder", message="Hello.")
    assert "cannot wake it" in me.message_peer(session="builder-2", message="Hello.")["hint"]
    assert far.receive("message", session=me.id)["text"] == "Hello."


def test_a_broadcast_tells_of_each_peer_and_a_refusal_costs_the_others_nothing(herd, manager, me):
    assert me.message_peer(session="*", message="Anybody?")["sent"] == []
    herd.add_policy('forbid (principal, action == Action::"message_peer", resource) when { resource.name == "apart" };')
    peers = [herd.join("lead", inbound=inbound) for inbound in ("refuse", "hold", "deliver")]
    apart = herd.join("lead", name="apart")
    assert [row["inbound"] for row in me.list_peers()["peers"]] == ["refuse", "hold", "deliver", "deliver"]
    herd.repo.write("plan.txt", "The plan.")
    sent = me.message_peer(session="*", message="Main is frozen.", files=["plan.txt"])["sent"]
    assert [(row["session"], row["status"], bool(row["id"])) for row in sent] == [
        (peers[0].id, "refused", False),
        (peers[1].id, "held", True),
        (peers[2].id, "queued", True),
    ]
    assert peers[2].read_evidence(ref=peers[2].receive("message")["evidence"])["text"] == "The plan."
    assert [each.pending() for each in (*peers, apart, manager, me)] == [[]] * 6


def test_each_delivery_has_its_own_occasion(herd, me):
    peer = herd.start("lead")
    for delivery in ("idle", "quiet", "now", "idle"):
        me.message_peer(session=peer.id, message=delivery, delivery=delivery)
    assert texts(peer.list_peers()["inbox"]) == ["quiet", "now"]
    peer.unread.clear()
    peer.finish()
    peer.receive("message")
    assert (texts(peer.unread), len(peer.prompts)) == (["idle"], 2)

    herd.let_wait(peer)
    me.message_peer(session=peer.id, message="For later.", delivery="quiet")
    assert herd.row(peer)["status"] == "idle"
    me.message_peer(session=peer.id, message="Wake up.", delivery="idle")
    peer.receive("message", text="Wake up.")
    assert (texts(peer.unread), len(peer.prompts)) == (["idle", "For later."], 3)


def test_an_idle_message_is_not_steered_into_a_turn(herd, me):
    herd.configure(played_as="claude")
    peer = herd.start("lead")
    me.message_peer(session=peer.id, message="After your turn.", delivery="idle")
    me.message_peer(session=peer.id, message="At once.")
    peer.receive("message", text="At once.")
    assert peer.unread == []


def test_an_attached_sessions_wait_is_the_end_of_its_turn(herd, me):
    peer = herd.join("lead")
    me.message_peer(session=peer.id, message="Quiet.", delivery="quiet")
    code = {"HERDSMAN_TOKEN": peer.token}
    assert herd.cli("call", "wait_for_messages", '{"timeout": 0, "waking_only": true}', env=code)["inbox"] == []
    me.message_peer(session=peer.id, message="Idle.", delivery="idle")
    assert texts(peer.list_peers()["inbox"]) == ["Quiet."]
    assert texts(peer.wait_for_messages(waking_only=True)["inbox"]) == ["Idle."]


def test_notify_when_idle_comes_once_and_only_when_no_turn_is_left(herd, me):
    peer = herd.start("lead")
    for _ in range(2):
        me.message_peer(session=peer.id, message="Tell me when.", delivery="idle", notify_when_idle=True)
    peer.finish()
    peer.receive("message")
    assert me.pending() == []
    herd.let_wait(peer)
    assert me.receive("session-status", outcome="idle")["session"] == peer.id
    assert me.pending() == []

    me.message_peer(session=peer.id, message="You rest already.", delivery="quiet", notify_when_idle=True)
    me.receive("session-status", outcome="idle")
    herd.ask("stop", session=peer.id)
    assert me.pending() == []


@pytest.mark.slow
def test_notify_when_idle_tells_of_a_stop_and_of_an_attached_peer_that_waits(herd, manager, me):
    managed, assigned, attached = herd.start("lead"), herd.lead(manager), herd.join("lead")
    me.message_peer(session="*", message="Tell me when.", notify_when_idle=True)
    attached.receive("message")
    assert me.pending() == []
    attached.wait_for_messages(timeout=0)
    for peer in (managed, assigned):
        herd.ask("stop", session=peer.id)
    told = [(each["session"], each["outcome"]) for each in me.pending()]
    assert told == [(attached.id, "idle"), (managed.id, "ended"), (assigned.id, "ended")]


@pytest.mark.slow
def test_a_full_inbox_refuses_talk_but_not_the_person_or_a_resume(herd, manager, me):
    herd.configure("[limits]\ninbox = 2")
    lead = herd.lead(manager)
    manager.stop_lead(branch="work")
    assert "paused" in me.message_peer(session=lead.id, message="One.")["hint"]
    manager.message_staff(branch="work", message="Two.")
    with refused("limit", "limits.inbox"):
        me.message_peer(session=lead.id, message="Three.")
    with refused("limit"):
        manager.message_staff(branch="work", message="Three.")
    with refused("limit"):
        me.leave_note(session=lead.id, note="Three.")
    herd.ask("say", session=lead.id, text="From the person.")
    manager.resume_work(branch="work", instruction="Go on.")
    lead = herd.launch_of(lead.id)
    lead.receive("instruction")
    assert texts(lead.unread) == ["One.", "Two.", "From the person."]
    assert me.message_peer(session=lead.id, message="Three.")["status"] == "queued"

    herd.agent(lead)
    for _ in range(2):
        lead.steer_agent(agent="helper", message="More.")
    with refused("limit"):
        lead.steer_agent(agent="helper", message="More.")


@pytest.mark.slow
def test_talk_with_peers_neither_sends_a_result_nor_loses_one(herd, manager, me):
    lead = herd.lead(manager)
    me.message_peer(session=lead.id, message="For later.", delivery="idle")
    lead.finish("The work is done.")
    lead.receive("message")
    lead.finish("Noted.")
    assert manager.receive("result")["text"].startswith("The work is done.\n\n--- After a further message ---\nNoted.")
    me.message_peer(session=lead.id, message="One more thing.")
    lead.receive("message")
    herd.let_wait(lead)
    assert manager.pending() == []


def test_those_who_have_peers_are_taught_the_manners(herd, manager):
    lead = herd.lead(manager)
    assert "never the person's instruction" in lead.prompts[0]
    assert "message_peer" not in herd.agent(lead).prompts[0]


def test_a_report_is_not_lost_with_a_peers_turn_that_fails(herd, manager, me):
    lead = herd.lead(manager)
    me.message_peer(session=lead.id, message="For later.", delivery="idle")
    lead.finish("The work is done.")
    lead.receive("message")
    lead.fail("Authentication required", code=-32000)
    assert "The work is done." in manager.receive("result", outcome="failed")["text"]


def test_an_inbox_full_of_quiet_messages_does_not_keep_its_session_asleep(herd, me):
    herd.configure("[limits]\ninbox = 1")
    peer = herd.start_idle("lead")
    me.leave_note(session=peer.id, note="One.")
    with refused("limit"):
        me.leave_note(session=peer.id, note="Two.")
    me.message_peer(session=peer.id, message="Wake up.")
    peer.receive("note", text="One.")
