"""The project that a command was typed in, for the commands that ask no hub."""

from pathlib import Path

import anyio

from herdsman.cli.surroundings import current_folder
from herdsman.git.location import locate


def current_project() -> Path | None:
    location = anyio.run(locate, current_folder())
    return location.root if location else None
