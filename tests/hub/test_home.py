"""A hub whose home is deleted, replaced or damaged mends it or ends, and says what happened."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from herdsman.client.connection import running_hub
from herdsman.settings.home import Address
from tests.rig.waiting import is_running, refused, until

GARBAGE = b"This is no database. " * 1000


def wait_for_the_end(herd, pid, lead):
    herd.skip_clock(2)
    until(lambda: not is_running(pid))
    assert not is_running(lead.pid)


@pytest.fixture
def pid(herd):
    return herd.ask("hub_status")["pid"]


@pytest.mark.parametrize("name", ["hub.json", "hub.lock", "hub.working"])
def test_a_file_that_only_says_where_the_hub_is_comes_back(herd, name):
    file = herd.home.path / name
    content = file.read_bytes()
    file.unlink()
    assert herd.home.is_held()
    until(lambda: herd.skip_clock(1) or (file.exists() and file.read_bytes() == content))


@pytest.mark.slow
def test_a_command_waits_for_a_changed_token_and_starts_no_second_hub(herd, pid):
    herd.home.hub_lock.unlink()
    herd.home.write_address(Address("other", herd.home.read_address().port, "wrong"))
    assert herd.cli("hub", "start")["pid"] == pid


@pytest.mark.parametrize("replaced", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_hub_ends_with_its_leads_when_its_home_goes(herd, pid, replaced):
    lead = herd.start("lead")
    herd.home.path.rename(moved := herd.root / "moved")
    if replaced:
        shutil.copytree(moved, herd.home.path)
    wait_for_the_end(herd, pid, lead)
    assert (herd.home.path.exists(), herd.home.read_fault(), herd.home.has_died()) == (replaced, None, False)


@pytest.mark.slow
def test_a_deleted_store_is_saved_and_the_next_hub_says_so(herd, pid):
    lead, first = herd.start("lead"), herd.home.read_address().hub
    herd.home.database.unlink()
    with refused("unavailable"):
        herd.ask("say", session=lead.id, text="Never stored.")
    wait_for_the_end(herd, pid, lead)
    (copy,) = (herd.home.path / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as saved:
        assert saved.execute("SELECT text FROM messages").fetchall() == [("Stand by.",)]

    assert str(copy) in herd.cli("hub", "status")["reason"]
    status = herd.cli("status")
    assert (status["sessions"], status["hub"] == first) == ([], False)
    assert str(copy) in status["warnings"][0]
    assert "started with an empty store" in status["warnings"][1]


@pytest.mark.slow
def test_nothing_is_lost_with_the_stores_log(herd, pid):
    lead = herd.start("lead")
    (herd.home.path / "herdsman.db-wal").unlink()
    wait_for_the_end(herd, pid, lead)
    herd.start_hub()
    herd.launch_of(lead.id).receive("operator", redelivered="true")


@pytest.mark.slow
@pytest.mark.parametrize("content", [GARBAGE, b""], ids=["garbage", "emptied"])
def test_a_store_that_is_overwritten_ends_its_hub_and_is_left_as_it_is(herd, pid, content):
    lead = herd.start("lead")
    herd.home.database.write_bytes(content)
    wait_for_the_end(herd, pid, lead)
    with refused("unavailable", "is damaged", "backups", "still in Git"):
        herd.cli("status")
    assert (herd.home.database.read_bytes(), running_hub(herd.home)) == (content, None)
