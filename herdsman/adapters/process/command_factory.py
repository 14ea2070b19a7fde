"""Builds a command on the machine that will run it, since paths and variables differ between machines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from herdsman.settings.home import Home

T = TypeVar("T")


@dataclass(frozen=True)
class LaunchContext:
    """What a `CommandFactory` is told about the machine."""

    home: Home
    hub_url: str
    environment: Mapping[str, str]
    private_folder: Path  # for files that last as long as the process


@dataclass(frozen=True)
class Command(Generic[T]):
    argv: Sequence[str]
    variables: Mapping[str, str]
    metadata: T  # handed back to the caller of `Workspace.spawn`


CommandFactory = Callable[[LaunchContext], Command[T]]
