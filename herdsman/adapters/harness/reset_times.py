"""Reads from a harness's error the time at which a limit lifts."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import TypeAdapter

from herdsman.model.clock import now

_MOMENT = TypeAdapter(datetime)  # RFC 3339, or a number since the epoch
_FURTHEST = timedelta(days=366)
_LATENESS = timedelta(minutes=15)  # a time of day that has only just passed does not mean tomorrow

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d+(?:\.\d+)?) ?(ms|[smhd])(?:ec(?:ond)?|in(?:ute)?|our|r|ay)?s?(?![a-z])"
# "try again in 11.05s", "retry after 60 seconds", "reset after 2h3m4s", "try again in 4 days 3 hours"
_DELAY = re.compile(rf"(?:try again|retry|resets?) (?:in|after) ~?((?:{_AMOUNT},? ?(?:and )?)+)", re.IGNORECASE)
# "resets 3am (Europe/Berlin)", "try again at Jan 1st, 2027 1:47 PM", "regain access on 2027-01-01 at 00:00 UTC"
_CLOCK = re.compile(
    r"""(?: [Rr]esets? | [Tt]ry\ again | regain\ access ) \  (?: at\ | on\  )?
    (?: (?: (?P<date> \d{4}-\d\d-\d\d )
          | (?P<month> [A-Z][a-z]{2} ) \  (?P<day> \d\d? ) (?: st|nd|rd|th )? (?: ,\  (?P<year> \d{4} ) )?
        ) ,? \  (?: at\  )? )?
    (?P<hour> \d\d? ) (?= : | \s?[AaPp][Mm] ) (?: : (?P<minute> \d\d ) )? (?: \s? (?P<half> [AaPp] ) [Mm] )?
    (?: \  \(? (?P<zone> UTC | [A-Z]\w+/[\w/+-]+ ) )?""",
    re.VERBOSE,
)


def reset_time(text: str, data: object) -> float | None:
    """Return the time that an error names, in seconds since the epoch. None if that is unreadable, past or far off."""
    with suppress(ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        moment = _in_data(data) or _after_delay(text) or _on_clock(text)
        if moment and 0 < moment - now() < _FURTHEST.total_seconds():
            return moment
    return None


def _in_data(data: object) -> float | None:
    match data:
        case {"resetsAt": str() | int() | float() as moment} | {"rateLimit": {"resetsAt": int() | float() as moment}}:
            return _MOMENT.validate_python(moment).timestamp()
    return None


def _after_delay(text: str) -> float | None:
    if not (found := _DELAY.search(text)):
        return None
    return now() + sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_AMOUNT, found[1].lower()))


def _on_clock(text: str) -> float | None:
    """Read a time of day, and its date if it has one. With no zone it is this machine's local time."""
    if not (found := _CLOCK.search(text)):
        return None
    present = datetime.fromtimestamp(now(), ZoneInfo(found["zone"]) if found["zone"] else None)
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    moment = present.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)

    if found["date"]:
        day = date.fromisoformat(found["date"])
    elif found["month"]:
        month = _MONTHS.index(found["month"]) + 1
        year = present.year + 1 if month < present.month else present.year
        day = date(int(found["year"] or year), month, int(found["day"]))
    else:
        day = moment.date() + timedelta(days=1 if moment < present - _LATENESS else 0)
    return datetime.combine(day, moment.timetz()).timestamp()
