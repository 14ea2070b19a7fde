"""What a settings file's syntax must be able to do. Each edit leaves the rest of the text as it was."""

from typing import Any, Protocol

Keys = tuple[str | int, ...]  # lead to a value: by name in a table, by position in a list


class Syntax(Protocol):
    def parse(self, text: str) -> dict[str, Any]:
        """Raise `ValueError` for a text that does not."""

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Replace the value, or add it together with the tables and lists that lead to it."""

    def remove(self, text: str, keys: Keys) -> str:
        """Take the value out, together with the tables and lists that held nothing else."""

    def show(self, keys: Keys, value: Any) -> str:
        """The value by itself, as the file would spell it."""


def nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value
