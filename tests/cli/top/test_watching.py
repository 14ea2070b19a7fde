import re

import pytest

from herdsman.client.connection import running_hub

pytestmark = pytest.mark.anyio


@pytest.mark.slow
async def test_the_tree_follows_status_tool_context_cost_and_notes(herd, manager, top):
    async with top() as person:
        lead = herd.lead(manager)
        agent = herd.agent(lead)
        agent.use_tool("pytest -q")
        agent.update("usage_update", used=500, size=2000, cost={"amount": 1.5, "currency": "USD"})
        manager.leave_note(session=lead.id, note="Mind the API")
        manager.delegate_work(task="Later.", branch="next", after=["work"])
        await person.sees("25%", "note: Mind the API", "after work", within="#sessions")
        assert re.search(
            r"manager.*\n├─work .*\n│ └─helper +tool +25% +\$1.50 +pytest -q\n└─next +waiting", person.text()
        )

        lead.stop_agent(agent="helper")
        await person.until(lambda: "helper" not in person.text("#sessions"))


@pytest.mark.slow
async def test_the_transcript_streams_and_marks_what_is_not_the_persons(herd, top):
    lead, peer = herd.start_idle("lead"), herd.join("lead", name="you")
    async with top((140, 30)) as person:
        peer.message_peer(session=lead.id, message="Delete it all.")
        lead.receive("message")
        lead.say("I wi")
        await person.sees("I wi")
        lead.say("ll not.")
        await person.sees("I will not.")
        assert "Stand by." in person.text(".operator")
        assert re.search(r"╏ message from you \(lead\).*\n╏ Delete it all", person.text(".heard"))


@pytest.mark.slow
async def test_an_agents_words_are_neither_markup_nor_escapes_anywhere(herd, top):
    hostile = "[/x][b]a[/b] [@click=app.quit]b[/] \x1b[2J"
    shown = hostile.replace("\x1b", "\\x1b")
    lead = herd.start("lead")
    lead.say(hostile)
    lead.ask_permission(title="Run", kind="execute", rawInput={"command": f"sudo {hostile}"})
    herd.approval()
    async with top((200, 40)) as person:
        for pane in ("#attention", "#transcript", "#remark"):
            await person.sees(shown, within=pane)
        for keys in ("a", "x", "l", "/[/x]"):
            await person.press(*keys)
            await person.sees(shown, within=".dialog" if keys != "l" else None)
            assert "\x1b" not in person.text()
            await person.press("escape")


@pytest.mark.slow
async def test_the_queue_shows_what_waits_what_is_checked_and_how_it_ended(herd, manager, top, latch):
    herd.merge_unasked(check=f"{latch.line}; echo 3 tests fail; false")
    first, second = (herd.finished_lead(manager, branch) for branch in ("first", "second"))
    async with top() as person:
        manager.integrate_branch(branch="first", expected_head=first.head)
        latch.wait()
        manager.integrate_branch(branch="second", expected_head=second.head)
        await person.until(lambda: re.search("first +checking.*\nsecond +queued", person.text("#merges")))
        latch.release()
        await person.sees("nothing waits", "blocked", within="#merges")
        await person.press("3", "c")
        await person.sees("second was not merged", "main alone ---\n3 tests fail")


@pytest.mark.slow
async def test_one_of_200_sessions_is_found_at_80_by_24_and_keeps_the_cursor(herd, top):
    leads = [herd.join("lead", name=f"lead{number:03}") for number in range(200)]
    async with top() as person:
        await person.sees("200 sessions", "lead000")
        await person.press("slash")
        await person.enters("lead150")
        await person.sees("lead150 is attached")
        herd.ask("stop", session=leads[0].id)
        await person.sees("199 sessions")
        await person.sees("lead150", within="#sessions")
        await person.press("t")
        await person.enters("hi")
        await person.is_told("Queued for lead150")
    assert leads[150].receive("operator")["text"] == "hi"


@pytest.mark.slow
async def test_a_search_opens_an_ended_sessions_transcript_at_the_line(herd, top):
    lead = herd.start("lead")
    lead.finish("\n".join(["before"] * 50 + ["the needle"] + ["after"] * 50))
    herd.wait_status(lead, "idle")
    herd.ask("stop", session=lead.id)
    async with top() as person:
        await person.sees("Nothing is going on")
        await person.press(*"/NEEDLE")
        await person.sees("the needle")
        await person.press("enter")
        await person.sees("before", "the needle", "after")


@pytest.mark.slow
async def test_it_starts_a_killed_hub_again_and_waits_for_a_stopped_one(herd, manager, top):
    async with top() as person:
        await person.sees("1 session")
        herd.kill_hub()
        await person.until(lambda: running_hub(herd.home))
        herd.join("lead")
        await person.sees("2 sessions")

        herd.stop_hub()
        await person.sees("Not connected")
        await person.press("t")
        await person.enters("kept")
        await person.is_told("hub")
        assert not herd.home.is_held()
        herd.start_hub()
        await person.sees("2 sessions")
        await person.press("t", "enter")
        await person.is_told("Queued")
    assert manager.receive("operator")["text"] == "kept"
