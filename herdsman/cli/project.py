"""Finds the project that a command was typed in, for the commands that ask no hub."""

from pathlib import Path

import anyio

from herdsman.adapters.git.location import locate
from herdsman.cli.terminal import current_folder


def current_project() -> Path | None:
    location = anyio.run(locate, current_folder())
    return location.root if location else None
