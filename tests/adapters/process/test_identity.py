import os

import psutil

from herdsman.adapters.process.identity import ProcessId, identify, lineage


def test_a_process_is_still_itself_after_the_clock_was_set(monkeypatch):
    before, create_time = identify(os.getpid()), psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: create_time(process) + 90)  # as on macOS
    assert (before.has_exited(), lineage(os.getpid())[0]) == (False, before)


def test_a_start_time_that_an_earlier_release_stored_still_finds_its_process():
    started = round(psutil.Process().create_time() - (psutil.boot_time() if psutil.LINUX else 0), 2)
    assert ProcessId(os.getpid(), started).find() == psutil.Process()
