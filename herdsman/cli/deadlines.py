"""Reads the TIME of `--until`."""

import re
import time
from argparse import ArgumentTypeError

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?)([dhms])")
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")


def deadline(text: str) -> float:
    """Return the moment that a text means: the next such time of day here, or the end of a span from now."""
    if found := _TIME_OF_DAY.fullmatch(text):
        year, month, day, *_ = time.localtime()
        moments = (
            time.mktime((year, month, each, int(found[1]), int(found[2]), 0, 0, 0, -1)) for each in (day, day + 1)
        )
        return next(moment for moment in moments if moment > time.time())
    if _SPAN.sub("", text) or not (seconds := sum(float(size) * _SECONDS[unit] for size, unit in _SPAN.findall(text))):
        raise ArgumentTypeError(f"`{text}` is no time. Give a time of day such as 07:00, or a span such as 8h or 1h30m")
    return time.time() + seconds
