import pytest

from herdsman import Client
from tests.rig.waiting import PATIENCE, refused, until


def log_of(herd, player):
    since, more, texts = "l0", True, []
    while more:
        chunk = herd.ask("transcript", session=player.id, since=since)
        since, more, texts = chunk["since"], chunk["more"], texts + [item["text"] for item in chunk["passages"]]
    return texts


@pytest.mark.slow
@pytest.mark.parametrize("pieces", [1, 300])
def test_a_flood_of_speech_keeps_its_beginning_and_its_end(herd, manager, pieces):
    lead = herd.lead(manager)
    lead.say("To begin: ")
    for _ in range(pieces):
        lead.say("and so on\n" * (300_000 // pieces))
    lead.finish("The verdict.")
    page = Client(token=manager.token, url=manager.url).read_evidence(ref=manager.receive("result")["ref"], limit=10**6)
    assert page["next_offset"] is None
    assert page["text"].startswith("To begin: ")
    assert all(words in page["text"] for words in ("characters left out]", "The verdict."))
    _, beginning, gap, end = log_of(herd, lead)
    assert (beginning[:10], end[-12:]) == ("To begin: ", "The verdict.")
    assert "left out" in gap
    assert len(beginning + end) < 600_000


@pytest.mark.slow
def test_a_flood_of_calls_keeps_the_latest_and_spares_the_next_turn(herd, manager):
    lead = herd.lead(manager)
    for number in range(2000):
        lead.use_tool(f"{number} {'x' * 1000}")
    until(
        lambda: manager.read_activity(session=lead.id, limit=1)["calls"][-1:] and log_of(herd, lead)[-1][:4] == "1999"
    )
    lead.finish()
    manager.receive("result")
    assert len(log_of(herd, lead)) < 1400
    manager.message_staff(branch="work", message="Again.")
    lead.receive("message")
    lead.finish(text := "word " * 20_000)
    manager.receive("result")
    assert log_of(herd, lead)[-2:] == ["Again.", text]


@pytest.mark.parametrize("command", ["git push " + "x" * 20_000, "echo " + "x" * 300_000], ids=["asked", "unasked"])
def test_a_command_that_is_too_long_is_refused_and_the_session_is_told_once(herd, manager, command):
    lead = herd.lead(manager)
    for _ in range(2):
        assert lead.ask_permission(kind="execute", rawInput={"command": command}).get(timeout=PATIENCE) == "no"
    assert herd.ask("approvals")["approvals"] == []
    (note,) = lead.list_peers()["inbox"]
    assert "refused for its size" in note["text"]


def test_only_twenty_requests_of_a_session_wait_for_the_person(herd, manager):
    lead = herd.lead(manager)
    asked = [lead.ask_permission(kind="execute", rawInput={"command": "git push"}) for _ in range(21)]
    until(lambda: not all(answer.empty() for answer in asked))
    assert len(herd.ask("approvals")["approvals"]) == 20


@pytest.mark.slow
def test_a_result_takes_a_hundred_files(herd, manager):
    lead, names = herd.lead(manager), [f"{number}.log" for number in range(20)]
    for name in names:
        lead.folder.write(name, name)
    for _ in range(5):
        lead.attach_handoff(files=names)
    with refused("limit", "100 files"):
        lead.attach_handoff(files=names[:1])
    lead.finish()
    assert len(manager.receive("result")["evidence"].split()) == 100
