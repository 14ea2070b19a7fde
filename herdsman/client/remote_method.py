"""Makes the generated methods of tools.py and commands.py call the hub."""

import functools
from collections.abc import Callable, Coroutine
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

from herdsman.model.answers import JsonObject

P = ParamSpec("P")
R = TypeVar("R")


class _Blocks(Protocol):
    def call(self, name: str, /, **arguments: object) -> JsonObject: ...


class _Awaits(Protocol):
    async def call(self, name: str, /, **arguments: object) -> JsonObject: ...


class RemoteMethod(Generic[P, R]):
    """Turns a declaration with no body into `client.call(NAME, ...)`, which blocks or is awaited as `call` is.

    Only the arguments that the caller gives are sent, so an older hub does not meet one that it lacks.
    """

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
