import asyncio
import os

import pytest

from herdsman import AsyncClient, Client
from tests.rig.waiting import refused, until


def names(herd):
    return [row["name"] for row in herd.ask("status")["sessions"]]


def test_a_seat_is_left_however_its_block_ends_and_leaving_starts_no_hub(herd, repo):
    with refused("not_found"), Client.join("manager", name="script", folder=repo.path) as manager:
        assert names(herd) == ["script"]
        manager.stop_lead(branch="absent")
    assert names(herd) == []

    with Client.join("manager", folder=repo.path) as manager:
        assert manager.list_staff()["work"] == []
        herd.stop_hub()
    assert not herd.home.is_held()


@pytest.mark.anyio
async def test_an_async_seat_is_left_even_if_its_task_is_cancelled_as_it_joins(herd, repo):
    async def sit():
        async with AsyncClient.join("manager", folder=repo.path) as manager:
            await manager.wait_for_messages(timeout=600)

    async with AsyncClient.join("chief") as chief:
        sitting = asyncio.create_task(sit())
        await asyncio.sleep(0)
        sitting.cancel()
        await asyncio.wait([sitting])
        assert (await chief.list_staff())["staff"] == []
    assert names(herd) == []


@pytest.mark.slow
def test_a_killed_script_frees_its_seat_and_a_session_takes_none(herd, repo, python):
    script = python("-c", "import herdsman\nwith herdsman.Client.join('manager') as me: me.wait_for_messages()")
    until(lambda: names(herd))
    with refused("conflict", "already has a Manager"), Client.join("manager", folder=repo.path):
        pass
    script.kill()
    script.wait()
    os.environ["HERDSMAN_TOKEN"] = herd.join("manager").token
    with refused("denied", "Only the person"), Client.join("chief"):
        pass
