from datetime import datetime

import pytest

from herdsman.adapters.harness import reset_times
from herdsman.adapters.harness.reset_times import reset_time


def at(moment):
    return datetime.fromisoformat(moment).timestamp()


NOW = at("2026-12-30T22:00Z")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(reset_times, "now", lambda: NOW)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Please try again in 11.5s.", NOW + 11.5),
        ("Please try again in 250ms.", NOW + 0.25),
        ("Retry after 60 seconds", NOW + 60),
        ("Your quota will reset after 2h3m4s.", at("2026-12-31T00:03:04Z")),
        ("Try again in 4 days 3 hours.", at("2027-01-04T01:00Z")),
        ("resets 11:30pm (Europe/Berlin)", at("2026-12-30T22:30Z")),
        ("resets 12am (Europe/Berlin)", at("2026-12-30T23:00Z")),
        ("resets Jan 2, 3am (Europe/Berlin)", at("2027-01-02T02:00Z")),
        ("You will regain access on 2027-01-01 at 00:00 UTC.", at("2027-01-01T00:00Z")),
        ("Try again at Jan 3rd, 2027 1:47 PM.", at("2027-01-03T13:47")),  # with no zone, in local time
    ],
)
def test_a_time_is_read_from_the_text(text, moment):
    assert reset_time(text, None) == moment


@pytest.mark.parametrize(
    "data", [{"resetsAt": NOW + 60}, {"resetsAt": "2026-12-30T22:01:00Z"}, {"rateLimit": {"resetsAt": NOW + 60}}]
)
def test_a_time_in_the_data_outranks_the_text(data):
    assert reset_time("Try again in 5s.", data) == NOW + 60


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("Try again in a moment.", None),
        ("Try again in 1 month.", None),
        ("Try again in 9999 days.", None),
        ("resets 10:55pm (Europe/Berlin)", None),  # five minutes ago, and so not tomorrow
        ("resets 3am (Middle/Earth)", None),
        ("resets Feb 30, 3am", None),
        ("resets 25:00", None),
        ("", {"resetsAt": "soon"}),
        ("", {"resetsAt": NOW - 1}),
        ("", {"resetsAt": 1e300}),
    ],
)
def test_a_time_that_is_unreadable_past_or_far_off_is_none(text, data):
    assert reset_time(text, data) is None
