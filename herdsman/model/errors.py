"""The one error that crosses Herdsman's boundaries."""

from collections.abc import Iterable
from enum import StrEnum

from herdsman.model.text import well_formed


class Code(StrEnum):
    INVALID_ARGUMENT = "invalid_argument"
    DENIED = "denied"
    NOT_FOUND = "not_found"
    OFFLINE = "offline"
    CONFLICT = "conflict"
    RETIRED = "retired"
    STALE = "stale"
    UNSAFE = "unsafe"
    BUSY = "busy"
    TIMEOUT = "timeout"
    REFUSED = "refused"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    LIMIT = "limit"
    MODEL_ONLY = "model_only"
    TURN_MUST_END = "turn_must_end"
    UNAVAILABLE = "unavailable"


class HerdsmanError(Exception):
    """A refusal or failure. Its message names the cause and what to do next."""

    def __init__(self, code: Code, message: str) -> None:
        self.code = code
        self.message = well_formed(message)  # it may quote any program
        super().__init__(self.message)

    def __reduce__(self) -> tuple[object, ...]:
        """Support pickling, so that an error can come back from a cluster or a process pool."""
        return _rebuilt, (type(self), self.message), vars(self)

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


class TransientError(HerdsmanError):
    """A failure that is no fault of the work, and that passes or is mended: of the store, the settings or a machine.

    A worker lets it through, so that its step is tried again. It must never end a request or retire work.
    """


def _rebuilt(kind: type[HerdsmanError], message: str) -> HerdsmanError:
    return kind.__new__(kind, message)


def join_names(names: Iterable[str], most: int = 20) -> str:
    """Name what there is, briefly enough for a message."""
    known = list(names)
    more = f" and {len(known) - most} more" if len(known) > most else ""
    return ", ".join(known[:most]) + more or "none"
