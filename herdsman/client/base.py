"""What both clients are made of: a token, and methods that block or are awaited as their client's `call` is."""

import functools
from collections.abc import Callable, Coroutine
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, overload

from herdsman.client.endpoint import Endpoint
from herdsman.model.answers import JsonObject

P = ParamSpec("P")
R = TypeVar("R")


class BaseClient:
    def __init__(self, *, token: str | None = None, url: str | None = None) -> None:
        """`token` defaults to HERDSMAN_TOKEN, and `url` to HERDSMAN_URL. With no URL, a call starts the home's hub
        if need be."""
        self._endpoint = Endpoint.resolve(token, url)

    @classmethod
    def _at(cls, endpoint: Endpoint) -> Self:
        client = cls.__new__(cls)  # the environment has no say
        client._endpoint = endpoint
        return client


class _Blocks(Protocol):
    def call(self, tool: str, /, **arguments: object) -> JsonObject: ...


class _Awaits(Protocol):
    async def call(self, tool: str, /, **arguments: object) -> JsonObject: ...


class ToolMethod(Generic[P, R]):
    """Turns a declaration with no body into a call of the tool that has its name."""

    def __init__(self, declaration: Callable[Concatenate[Any, P], R]) -> None:
        @functools.wraps(declaration)
        def forward(client: _Blocks | _Awaits, /, **arguments: object) -> object:
            return client.call(declaration.__name__, **arguments)

        self._forward = forward

    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., object]: ...
    @overload
    def __get__(self, client: _Blocks, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: _Awaits, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, client: _Blocks | _Awaits | None, owner: type) -> Callable[..., object]:
        return self._forward if client is None else MethodType(self._forward, client)
