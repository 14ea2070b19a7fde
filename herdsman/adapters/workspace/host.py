"""The machine that this process is on, as one hub's workspaces see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from herdsman.settings.home import Home


@dataclass(frozen=True)
class Host:
    home: Home
    hub_url: str
    mark_prefix: str  # of the mark of each process tree
    file_prefix: str = ""  # of the names of files in the home, if other hubs use that too
    environment: Mapping[str, str] = field(default_factory=dict)  # a cluster machine's, in place of the person's
