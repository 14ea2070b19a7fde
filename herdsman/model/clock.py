"""The one source of the time of day."""

from datetime import UTC, datetime

LATEST_MOMENT = 2**33  # in the year 2242
_SIX_DAYS = 6 * 86_400


def now() -> float:
    return datetime.now(UTC).timestamp()


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def local_time(moment: str) -> str:
    """Word a time that `iso` has made as a day and a time of this machine, with the date if it is not in this week."""
    then = datetime.fromisoformat(moment)
    return (
        f"{then.astimezone():%a %H:%M}"
        if abs(then.timestamp() - now()) < _SIX_DAYS
        else f"{then.astimezone():%F %H:%M}"
    )
