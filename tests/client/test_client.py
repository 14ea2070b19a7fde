import asyncio
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_type_hints

import pytest

from herdsman import AsyncClient, Client, Code, HerdsmanError
from herdsman.client.connection import running_hub
from herdsman.model.api.tools import InboxMessage
from tests.rig.waiting import refused, until


def waits_begun(herd):
    return sum(event["tool"] == "wait_for_messages" for event in herd.events("tool.call"))


def test_a_method_gives_what_the_tool_gives_and_only_a_wait_takes_messages(herd, manager, client):
    herd.lead(manager).finish()
    until(lambda: client.inspect_staff(branch="work")["last_result"])
    listed = client.list_staff()
    assert listed == client.call("list_staff")
    assert (listed.keys(), listed["work"][0]["branch"]) == ({"hub", "staff", "work", "goals"}, "work")

    (result,) = client.wait_for_messages()["inbox"]
    assert (result["kind"], result["outcome"]) == ("result", "done")
    assert InboxMessage.__required_keys__ <= result.keys() <= get_type_hints(InboxMessage).keys()


def test_a_script_owns_agents_and_an_agents_script_cannot_ask(herd, owner, repo):
    lead = Client(token=owner.token)
    agent = herd.launch_of(lead.delegate_agent(definition="scout", task="Look.")["session"])
    agent.receive("task")
    as_the_agent = Client(token=agent.token, url=agent.url)
    with refused("model_only"):
        as_the_agent.ask_owner(question="From a script?")
    evidence = as_the_agent.attach_handoff(files=["README.md"])["evidence"]
    agent.finish("Found it.")
    (result,) = lead.wait_for_messages()["inbox"]
    assert (result["agent"], result["text"], result["evidence"].split()) == ("scout", "Found it.", evidence)
    assert result.keys() <= get_type_hints(InboxMessage).keys()


def test_a_refusal_is_an_exception_with_its_code_and_message(herd, manager, client):
    with pytest.raises(HerdsmanError) as caught:
        client.stop_lead(branch="absent")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.code, error.message) == (Code.NOT_FOUND, str(caught.value))
    with refused("not_found", "Did you mean `list_staff`?"):
        client.call("list_stuff")
    with refused("invalid_argument", "`tool` is not an argument", "`self` is not an argument"):
        client.call("list_staff", tool="x", self="x")
    with refused("invalid_argument", "not JSON", "Path"):
        client.delegate_work(task="Work.", files=[Path("README.md")])
    with refused("too_large", "8 MiB"):
        client.delegate_work(task="x" * 9_000_000)
    with refused("denied", "Only a project's Manager"):
        Client(token=herd.join("lead").token).delegate_work(task="Work.")
    with refused("not_found", "a session's token"):
        Client(token=herd.home.read_address().token).list_staff()
    herd.ask("stop", session=manager.id)
    with refused("denied", "no live session"):
        client.list_staff()


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_with_no_token_there_is_no_client(repo, kind):
    with refused("denied", "HERDSMAN_TOKEN", "Client.join"):
        kind()
    os.environ["HERDSMAN_TOKEN"] = "another session's"
    with refused("denied"):
        kind(token="")


@pytest.mark.parametrize("url", ["http://example.invalid:80/mcp", "http://127.0.0.1/mcp", "http://127.0.0.1:x", "7"])
def test_a_url_that_no_hub_has_is_refused_at_once(url):
    with refused("invalid_argument", url):
        Client(token="secret", url=url)


@pytest.mark.slow
def test_threads_share_a_client_and_a_running_loop_is_no_obstacle(herd, manager, client):
    async def inside_a_loop():
        return client.list_staff()

    lead = Client(token=herd.join("lead").token)
    with ThreadPoolExecutor(8) as threads:
        wait = threads.submit(client.wait_for_messages)
        until(lambda: waits_begun(herd))
        assert asyncio.run(inside_a_loop())["work"] == []
        sent = {each["id"] for each in threads.map(lambda n: lead.message_supervisor(message=f"{n}"), range(20))}
        received = wait.result()["inbox"] + client.wait_for_messages(timeout=0)["inbox"]
    assert sorted(message["id"] for message in received) == sorted(sent)


@pytest.mark.slow
@pytest.mark.anyio
async def test_many_waits_hold_up_no_call_and_once_cancelled_consume_nothing(herd, async_client):
    waits = [asyncio.create_task(async_client.wait_for_messages(timeout=600)) for _ in range(40)]
    await asyncio.to_thread(until, lambda: waits_begun(herd) == len(waits))
    assert (await async_client.list_staff())["work"] == []
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*waits), 0)

    herd.join("lead").message_supervisor(message="After they left.")
    assert [message["text"] for message in (await async_client.wait_for_messages())["inbox"]] == ["After they left."]


@pytest.mark.slow
def test_a_call_that_a_crash_cuts_fails_and_the_next_starts_the_hub(herd, client):
    with ThreadPoolExecutor() as threads:
        wait = threads.submit(client.wait_for_messages)
        until(lambda: waits_begun(herd))
        herd.kill_hub()
        with refused("unavailable", "went away"):
            wait.result()
    assert client.list_staff()["work"] == []
    assert waits_begun(herd) == 1


def test_a_hub_at_a_url_is_waited_for_and_never_started(herd, manager, repo, monkeypatch):
    os.environ.update(HERDSMAN_TOKEN=manager.token, HERDSMAN_URL=manager.url)
    with ThreadPoolExecutor() as threads:
        wait = threads.submit(Client().wait_for_messages)
        until(lambda: waits_begun(herd))
        herd.stop_hub()
        with refused("unavailable", "was stopped"):
            wait.result()
        with monkeypatch.context() as patch, refused("unavailable", "herdsman hub start"):
            patch.setattr("herdsman.client.endpoint.START_TIMEOUT_SECONDS", 0)
            Client().list_staff()
        assert not running_hub(herd.home)

        listing = threads.submit(Client().list_staff)
        herd.start_hub()
        assert listing.result()["work"] == []
