"""What a tool is, whether it is the harness's own or comes from an MCP server."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from acp.schema import ToolKind
from pydantic import BaseModel, ConfigDict
from pydantic_ai import BinaryImage

MAX_OUTPUT = 30_000
"""About how many characters one of the harness's own tools gives the model."""


class ToolError(Exception):
    """A call failed. The message is what the model reads."""


@dataclass(frozen=True)
class Output:
    """What a call gives the model."""

    text: str
    images: Sequence[BinaryImage] = ()


@dataclass(frozen=True)
class Action:
    """A call that is ready to run, and how the client is shown it."""

    title: str
    kind: ToolKind
    run: Callable[[], Awaitable[str | Output]]
    path: Path | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    prepare: Callable[[dict[str, Any]], Action]


class OwnTool(BaseModel):
    """The base class of the harness's own tools. The model is offered a subclass's name, docstring and fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @abstractmethod
    def action_in(self, folder: Path) -> Action: ...

    @classmethod
    def offered_in(cls, folder: Path) -> Tool:
        parameters = cls.model_json_schema()
        return Tool(
            name=parameters.pop("title").lower(),
            description=parameters.pop("description"),
            parameters=parameters,
            prepare=lambda arguments: cls.model_validate(arguments).action_in(folder),
        )
