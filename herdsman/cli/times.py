"""Reads the TIME of `--until` and of `--since`."""

import re
import time
from argparse import ArgumentTypeError
from contextlib import suppress

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?)([dhms])")
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")


def deadline(text: str) -> float:
    """Return the moment that a text means: the next such time of day here, or the end of a span from now."""
    return _moment(text, 1, "07:00, or a span such as 8h or 1h30m")


def past_moment(text: str) -> float:
    """Return the moment that a text means: the last such time of day here, a span before now, or an ISO date."""
    from datetime import datetime  # on use: commands must start at once

    with suppress(ValueError):
        return max(datetime.fromisoformat(text).timestamp(), 0)
    return max(_moment(text, -1, "22:00, a span such as 12h or 3d, or a date such as 2026-12-24"), 0)


def _moment(text: str, direction: int, examples: str) -> float:
    if found := _TIME_OF_DAY.fullmatch(text):
        year, month, today, *_ = time.localtime()
        days = (today, today + direction)
        moments = (time.mktime((year, month, day, int(found[1]), int(found[2]), 0, 0, 0, -1)) for day in days)
        return next(moment for moment in moments if (moment - time.time()) * direction > 0)
    if _SPAN.sub("", text) or not (seconds := sum(float(size) * _SECONDS[unit] for size, unit in _SPAN.findall(text))):
        raise ArgumentTypeError(f"`{text}` is no time. Give a time of day such as {examples}")
    return time.time() + seconds * direction
