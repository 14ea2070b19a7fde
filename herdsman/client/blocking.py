"""The client whose calls block."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from herdsman.client.joining import JoinRole, joined
from herdsman.client.mcp import McpCall
from herdsman.client.tools import Tools
from herdsman.model.answers import JsonObject


class Client(Tools):
    """Calls tools as one session, and raises `HerdsmanError` for a refusal. Any number of threads may share it."""

    @classmethod
    @contextmanager
    def join(cls, role: JoinRole, *, name: str | None = None, folder: str | Path = ".") -> Iterator[Self]:
        """Be a new attached session in `folder`, until the block ends or this process does."""
        with joined(role, name, folder) as endpoint:
            yield cls._at(endpoint)

    def call(self, tool: str, /, **arguments: object) -> JsonObject:
        """Call any tool by its name."""
        return McpCall(self._endpoint, tool, arguments).run()
