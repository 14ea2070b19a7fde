"""What the doctor reports."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


class Health(StrEnum):
    OK = auto()
    ABSENT = auto()  # not installed, and not needed
    WARNING = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Finding:
    name: str
    status: Health
    detail: str
    fix: str | None = None  # a command line


@dataclass(frozen=True)
class HarnessFinding(Finding):
    """A finding about one harness. A field is None if its value is unknown."""

    used_by: list[str] = field(default_factory=list)
    installed: bool = True
    version: str | None = None
    starts: bool | None = None
    logged_in: bool | None = None
    account: str | None = None  # the account that would pay
