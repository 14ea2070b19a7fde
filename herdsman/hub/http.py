"""The hub's HTTP face: /mcp for sessions' tools, /api/COMMAND for the person's commands."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from herdsman.hub.dispatch import Dispatcher
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.json_text import object_in, well_formed_json
from herdsman.model.limits import REQUEST_BYTES, request_too_large
from herdsman.policy.requests import Person
from herdsman.store.tables import Session

McpHandler = Callable[[Session, Request, bytes, Send], Awaitable[None]]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class _TurnedAwayError(HerdsmanError):
    def __init__(self, status: HTTPStatus, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.status = status


class HttpApp:
    _serve_mcp: McpHandler

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._mcp_ready = anyio.Event()

    def open_mcp(self, handler: McpHandler) -> None:
        """Until this is called, requests for tools wait."""
        self._serve_mcp = handler
        self._mcp_ready.set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            _check_origin(request)
            caller = await self._authenticate(request)
            body = await _read_body(request)
            path: str = scope["path"]
            if path.rstrip("/") == "/mcp" and isinstance(caller, Session):
                await self._mcp_ready.wait()
                await self._serve_mcp(caller, request, body, send)
            elif path.startswith("/api/") and request.method == "POST":
                answer = await self._dispatcher.run_command(
                    caller, _pid(request), path.removeprefix("/api/"), _arguments(body)
                )
                await JSONResponse(answer)(scope, receive, send)
            else:
                raise _TurnedAwayError(
                    HTTPStatus.NOT_FOUND, Code.NOT_FOUND, "Tools are at /mcp, for a session's token."
                )
        except HerdsmanError as error:
            status = error.status if isinstance(error, _TurnedAwayError) else HTTPStatus.SERVICE_UNAVAILABLE
            await JSONResponse(self._dispatcher.refusal(error), status)(scope, receive, send)
        except ClientDisconnect:
            pass

    async def _authenticate(self, request: Request) -> Session | Person:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (caller := await self._dispatcher.authenticate(token)):
            return caller
        raise _TurnedAwayError(
            HTTPStatus.UNAUTHORIZED,
            Code.DENIED,
            "This token belongs to no live session of this hub. To act as the person, unset HERDSMAN_TOKEN.",
        )


def _check_origin(request: Request) -> None:
    """A web page can reach loopback too, but not under a loopback name."""
    claims = [f"//{request.headers.get('host', '')}", *request.headers.getlist("origin")]
    with suppress(ValueError):
        if all(urlsplit(claim).hostname in _LOOPBACK for claim in claims):
            return
    raise _TurnedAwayError(HTTPStatus.FORBIDDEN, Code.DENIED, "The hub answers on 127.0.0.1 only.")


async def _read_body(request: Request) -> bytes:
    too_large = _TurnedAwayError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, Code.TOO_LARGE, request_too_large().message)
    if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise too_large
    return well_formed_json(bytes(body)).encode()


def _arguments(body: bytes) -> dict[str, object]:
    if (arguments := object_in(body)) is not None:
        return arguments
    raise _TurnedAwayError(HTTPStatus.BAD_REQUEST, Code.INVALID_ARGUMENT, "The body must be one JSON object.")


def _pid(request: Request) -> int:
    claimed = request.headers.get("herdsman-pid", "")
    return int(claimed) if re.fullmatch("[0-9]{1,9}", claimed) else 0
