"""Agent definitions: Markdown files with front matter, Herdsman's own and those written for other programs."""

from herdsman.settings.definitions.layers import Skipped
from herdsman.settings.definitions.precedence import Definitions, read_definitions

__all__ = ["Definitions", "Skipped", "read_definitions"]
