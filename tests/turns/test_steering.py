import pytest

from tests.rig.waiting import until


@pytest.fixture
def lead(herd, manager):
    herd.configure(played_as="codex")
    return herd.lead(manager)


def test_a_message_waits_for_the_tool_call_to_end_and_rides_on_no_result_that_may_be_discarded(manager, lead):
    lead.use_tool("a server that is left running")
    build = lead.use_tool("make")
    until(lambda: manager.inspect_staff(branch="work")["tool"] == "make")
    manager.message_staff(branch="work", message="Mind the tests.")
    assert "inbox" not in lead.message_supervisor(message="Building.")
    assert lead.steered == []

    lead.update("tool_call_update", toolCallId=build, status="completed")
    assert lead.receive("message")["text"] == "Mind the tests."
    lead.finish()
    manager.receive("result")
    assert (len(lead.prompts), len(lead.steered)) == (1, 1)


def test_a_message_that_the_harness_turns_down_starts_the_next_turn_and_is_no_redelivery(manager, lead):
    lead.takes_steering = False
    manager.message_staff(branch="work", message="Too late.")
    until(lambda: lead.steered)
    lead.finish()
    assert "redelivered" not in lead.receive("message")
    assert "Too late." in lead.prompts[1]


def test_a_steered_message_comes_again_if_its_turn_fails(manager, lead):
    manager.message_staff(branch="work", message="Mind the tests.")
    steered = lead.receive("message")
    lead.fail()
    assert lead.receive("message", redelivered="true")["id"] == steered["id"]
