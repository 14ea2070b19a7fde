"""Declares a tool or a command, once, on its use case."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast, get_type_hints

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from herdsman.core.services import Services
from herdsman.hub.call import ToolContext
from herdsman.model.answers import JsonObject
from herdsman.model.validation import StrictModel

A = TypeVar("A", bound=StrictModel)
Result = Mapping[str, object]  # any TypedDict. A tool's is in model/returns.py


@dataclass(frozen=True)
class Tool:
    """For sessions. Its name is its policy action, and its use case authorizes the call once it knows the target."""

    name: str
    description: str
    arguments: type[StrictModel]
    read_only: bool
    model_only: bool
    run: Callable[[ToolContext, Any], Awaitable[JsonObject]]

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema(schema_generator=_Terse)
        return {key: value for key, value in schema.items() if key != "title"}


@dataclass(frozen=True)
class Command:
    """For the person. The door authorizes it, as `action` and as whatever its arguments `also` amount to."""

    name: str
    action: str
    arguments: type[StrictModel]
    run: Callable[[Services, Any], Awaitable[JsonObject]]
    also: Callable[[Any], str | None]


def tool(
    *, read_only: bool = False, model_only: bool = False
) -> Callable[[Callable[[ToolContext, A], Awaitable[Result]]], Tool]:
    """The function's docstring is what a model reads."""

    def declare(use_case: Callable[[ToolContext, A], Awaitable[Result]]) -> Tool:
        description = " ".join((inspect.getdoc(use_case) or "").split())
        arguments = get_type_hints(use_case)["arguments"]
        return Tool(use_case.__name__, description, arguments, read_only, model_only, _as_json(use_case))

    return declare


def command(
    *, name: str | None = None, action: str | None = None, also: Callable[[Any], str | None] = lambda _: None
) -> Callable[[Callable[[Services, A], Awaitable[Result]]], Command]:
    def declare(use_case: Callable[[Services, A], Awaitable[Result]]) -> Command:
        route = name or use_case.__name__
        return Command(route, action or route, get_type_hints(use_case)["arguments"], _as_json(use_case), also)

    return declare


def _as_json(use_case: Callable[..., Awaitable[Result]]) -> Callable[..., Awaitable[JsonObject]]:
    """To the door, every result is a plain object."""
    return cast("Callable[..., Awaitable[JsonObject]]", use_case)


class _Terse(GenerateJsonSchema):
    """A model reads every schema in every turn, so leave out what tells it nothing."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}
