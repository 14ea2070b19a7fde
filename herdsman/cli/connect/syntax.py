"""The interface for editing a settings file's text. Each edit leaves the rest of the text as it was."""

from typing import Any, Protocol

Keys = tuple[str | int, ...]  # the path to a value: a name for each table, an index for each list


class Syntax(Protocol):
    def parse(self, text: str) -> dict[str, Any]:
        """Parse the text, and raise `ValueError` if it is malformed."""

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Replace the value, or add it together with the tables and lists that lead to it."""

    def remove(self, text: str, keys: Keys) -> str:
        """Remove the value, together with the tables and lists that held nothing else."""

    def show(self, keys: Keys, value: Any) -> str:
        """Format the value alone, as it would appear in the file."""


def nested(keys: Keys, value: Any) -> Any:
    """Wrap `value` in the tables and lists that `keys` lead through."""
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value
