"""What the hub and a harness say to each other, free of any protocol's types."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Program:
    """A harness, ready to start."""

    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    model: str | None


@dataclass(frozen=True)
class Opening:
    """What a conversation is opened with."""

    brief: str
    resume: str | None  # an earlier conversation's ID
    url: str
    token: str
    bridge_environment: Mapping[str, str]  # for a harness that reaches tools over stdio only


@dataclass(frozen=True)
class Said:
    text: str


@dataclass(frozen=True)
class ToolUse:
    id: str
    title: str | None
    starts: bool
    running: bool


@dataclass(frozen=True)
class Usage:
    context_used: int
    context_size: int
    usd: float | None  # a running total


Update = Said | ToolUse | Usage


@dataclass(frozen=True)
class TurnEnd:
    cut_short: str | None  # why it stopped before the model was done, such as "max_tokens"
    tokens: int | None


@dataclass(frozen=True)
class PermissionRequest:
    title: str
    kind: str  # as ACP names it, or "unknown" where the harness does not say what it asks for
    paths: Sequence[str]
    command: str | None


@dataclass(frozen=True)
class Listener:
    hear: Callable[[Update], None]  # it cannot wait, so updates stay in order
    permits: Callable[[PermissionRequest], Awaitable[bool]]


class FailureKind(Enum):
    ERROR = auto()
    LOGIN = auto()
    RATE_LIMIT = auto()


class HarnessError(Exception):
    def __init__(self, message: str, kind: FailureKind = FailureKind.ERROR) -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
