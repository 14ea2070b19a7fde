"""The machine that this process is on, as one hub's workspaces see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from herdsman.settings.home import Home


@dataclass(frozen=True)
class Host:
    home: Home
    hub_url: str
    mark_prefix: str  # how the mark of each process tree begins
    file_prefix: str = ""  # how the names of files in the home begin, where other hubs use it too
    environment: Mapping[str, str] = field(default_factory=dict)  # where the person's own does not come
