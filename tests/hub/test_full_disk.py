"""On a full disk the person can still look, stop work and make room, and all else waits for that room."""

import json
import subprocess
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from herdsman.model.fixed_limits import MIB
from tests.rig.herd import Herd
from tests.rig.waiting import is_running, refused


@pytest.fixture
def disk(tmp_path):
    (disk := tmp_path.resolve() / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("it mounts a small file system, which takes root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def small_herd(disk):
    with Herd(disk) as herd:
        herd.merge_unasked()
        herd.start_hub()
        yield herd


def take_all_room(disk):
    with suppress(OSError), (disk / "hog").open("ab", buffering=0) as hog:
        while True:
            hog.write(bytes(MIB))


@contextmanager
def kept_full(disk):
    """Take whatever room there is, again and again, as a runaway log does."""
    over = threading.Event()

    def go_on():
        while not over.wait(0.001):
            take_all_room(disk)

    take_all_room(disk)
    (hog := threading.Thread(target=go_on)).start()
    try:
        yield
    finally:
        over.set()
        hog.join()
        (disk / "hog").unlink()


def merged_lead(herd, manager, branch):
    lead = herd.finished_lead(manager, branch)
    manager.integrate_branch(branch=branch, expected_head=lead.head)
    manager.receive("integration", outcome="merged")
    return lead


@pytest.mark.slow
def test_work_can_be_stopped_and_cleaned_while_another_program_takes_all_room(small_herd, disk):
    herd, manager = small_herd, small_herd.join("manager")
    done = merged_lead(herd, manager, "done")
    stopped, talking, silent = (herd.lead(manager, branch) for branch in ("stopped", "talking", "silent"))
    with kept_full(disk):
        talking.say("Words that cannot be stored.")
        with refused("unavailable", "disk is full", "herdsman clean"):
            herd.ask("say", session="silent", text="Never stored.")
        assert "disk is full" in herd.cli("status")["warnings"][0]
        assert herd.cli("stop", "stopped")["status"] == "paused"
        assert herd.cli("clean", "--yes")["removed"] == ["done"]
        herd.cli("pause")
        assert not any(is_running(lead.pid) for lead in (done, stopped, talking, silent))
        herd.cli("hub", "stop")


@pytest.mark.slow
@pytest.mark.parametrize("halt", ["stop_hub", "kill_hub"])
def test_a_hub_starts_on_a_full_disk_and_its_work_goes_on_once_there_is_room(small_herd, disk, halt):
    herd, manager = small_herd, small_herd.join("manager")
    merged_lead(herd, manager, "done")
    stopped, lead = herd.lead(manager, "stopped"), herd.lead(manager)
    getattr(herd, halt)()
    take_all_room(disk)
    herd.start_hub()
    take_all_room(disk)
    herd.ask("stop", session="stopped")
    assert not is_running(stopped.pid)
    take_all_room(disk)
    assert herd.cli("clean", "--yes")["removed"] == ["done"]

    (disk / "hog").unlink()
    (again := herd.launch_of(lead.id)).receive("task", redelivered="true")
    again.finish()
    manager.receive("result", outcome="done")
    assert herd.ask("status")["warnings"] == []


@pytest.mark.skipif(not psutil.LINUX, reason="it sets another process's limit")
def test_the_person_is_told_and_can_pause_while_other_calls_change_nothing(herd, manager):
    """A limit on the size of files stands in for the disk: the store's log may be written, and no reserve fits."""
    herd.configure("notify = 'cat > ../notified'")
    lead, hub = herd.lead(manager), psutil.Process(herd.ask("hub_status")["pid"])
    lead.message_supervisor(message="Sent before.")
    room = hub.rlimit(psutil.RLIMIT_FSIZE)
    hub.rlimit(psutil.RLIMIT_FSIZE, (2 * MIB, room[1]))
    try:
        (herd.home.path / "reserve").unlink()
        assert "disk is full" in herd.ask("status")["warnings"][0]
        with refused("unavailable", "disk is full"):
            manager.wait_for_messages(timeout=0)
        assert herd.ask("pause")["stopped"] == ["work"]
        notified = herd.root / "notified"
        herd.skip_until(lambda: notified.exists() and "disk is full" in notified.read_text(), 2)
    finally:
        hub.rlimit(psutil.RLIMIT_FSIZE, room)
    assert [message["text"] for message in manager.pending()] == ["Sent before."]
    assert [json.loads(line)["event"] for line in herd.home.log.read_text().splitlines()].count("disk.full") == 1
