"""Time in which the hub is frozen, as on a machine that sleeps, counts against nobody."""

import asyncio
import os
import signal
import time
from contextlib import contextmanager
from unittest import mock

import pytest

from herdsman.client.http import HttpConnection
from herdsman.client.startup import ensure_hub
from herdsman.hub.awake_loop import AwakeLoop
from tests.rig.waiting import refused


@contextmanager
def frozen(herd):
    os.kill(pid := herd.ask("hub_status")["pid"], signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_the_hubs_clock_leaves_out_a_gap_and_keeps_the_rest():
    with mock.patch.object(asyncio.BaseEventLoop, "time", return_value=100) as clock:
        loop = AwakeLoop()
        readings = []
        for clock.return_value in (101, 102, 3702, 3703):
            readings.append(loop.time())
        loop.close()
    assert readings == pytest.approx([101, 102, 103.2, 104.2])


@pytest.mark.slow
def test_no_session_is_silent_for_the_time_that_the_hub_was_frozen(herd, manager):
    herd.configure("[limits]\nstall_after = 4")
    lead = herd.lead(manager)
    lead.say("Working.")
    with frozen(herd):
        time.sleep(5)
    herd.ask("status")
    lead.finish()
    manager.receive("result")
    assert herd.events("session.stalled") == []


@pytest.mark.slow
def test_a_check_does_not_time_out_while_the_hub_is_frozen(herd, manager, latch):
    herd.merge_unasked(check=latch.line, check_timeout=4)
    lead = herd.finished_lead(manager)
    manager.integrate_branch(branch="work", expected_head=lead.head)
    latch.wait()
    with frozen(herd):
        time.sleep(5)
    herd.ask("status")
    latch.release()
    manager.receive("integration", outcome="merged")


def test_a_command_gives_up_on_a_frozen_hub_and_starts_no_other(herd):
    with (
        frozen(herd),
        mock.patch("herdsman.client.startup.START_TIMEOUT_SECONDS", 0),
        mock.patch.multiple("herdsman.client.connection", _STATUS_TIMEOUT_SECONDS=0.05, _SILENCE_SECONDS=0.05),
    ):
        with refused("unavailable", "does not answer", "kill -CONT"):
            ensure_hub(herd.home)
        with refused("unavailable", "does not answer"):
            herd.ask("status")


def test_a_command_waits_for_a_slow_answer_from_a_hub_that_shows_life(herd):
    with mock.patch.object(HttpConnection, "answers_in_time", side_effect=[False, False, True]):
        assert herd.ask("status")["sessions"] == []
