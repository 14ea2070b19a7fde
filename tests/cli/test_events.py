import json

import pytest

from tests.rig.herd import outcome_of


def next_of(feed, kind):
    return next(event for event in map(json.loads, feed.stdout) if event["type"] == kind)


@pytest.mark.slow
def test_the_feed_starts_after_a_number_and_goes_on_after_a_restart_with_no_gap(herd, manager):
    (first,) = herd.events("session.appeared")
    feed = herd.spawn("events", "--follow", "--since", str(first["seq"]), "--json")
    seen = []
    for restart in (lambda: None, herd.stop_hub, herd.kill_hub):
        restart()
        if not herd.home.is_held():
            assert "The hub has gone" in feed.stderr.readline()
            herd.start_hub()
        herd.join("lead")
        seen.append(json.loads(feed.stdout.readline())["seq"])
    assert seen == [event["seq"] for event in herd.ask("events", since=first["seq"])["events"]]


@pytest.mark.slow
def test_a_reader_that_does_not_read_holds_up_nobody_and_misses_nothing(herd, manager):
    slow, quick = (herd.spawn("events", "--follow", "--json") for _ in range(2))
    for feed in (slow, quick):
        next_of(feed, "session.appeared")
    lead = herd.join("lead")
    sent = []
    for _ in range(80):  # far more than a pipe holds
        sent.append(lead.message_supervisor(message="🐑" * 200)["id"])
        assert next_of(quick, "message.queued")["id"] == sent[-1]
    assert [next_of(slow, "message.queued")["id"] for _ in sent] == sent


def test_the_feed_does_not_pass_another_hubs_events_off_as_its_own(herd, manager):
    feed = herd.spawn("events", "--follow", "--json")
    next_of(feed, "session.appeared")
    herd.stop_hub()
    herd.home.write_address(herd.home.read_address()._replace(hub="another"))
    herd.start_hub()
    assert json.loads(outcome_of(feed).stdout)["error"]["code"] == "conflict"
