"""The one source of the time of day."""

from datetime import UTC, datetime


def now() -> float:
    return datetime.now(UTC).timestamp()


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
