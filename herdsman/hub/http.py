"""The hub's ASGI app: /mcp for sessions' tools, and /api/COMMAND for the person's commands.

Every request passes the middleware first, whatever its path: the Host and Origin check, authentication, and the limit
on its size. So a new route cannot be left open by mistake. A request that matches no route gets a 404.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import anyio
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from herdsman.hub.dispatch import Dispatcher
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import REQUEST_BYTES, request_too_large
from herdsman.model.json_text import object_in, well_formed_json
from herdsman.store.tables import Session

_McpHandler = Callable[[Session, Request, bytes, Send], Awaitable[None]]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class HttpApp(Router):
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._mcp = _McpRoute()
        super().__init__(
            routes=[
                Route("/mcp", self._mcp),
                Route("/mcp/", self._mcp),
                Route("/api/{command:path}", self._run_command, methods=["POST"]),
                Mount("", _not_found),  # also takes a wrong method, which the router would answer in plain text
            ],
            default=_not_found,
            redirect_slashes=False,
            middleware=[
                Middleware(_errors_as_json, dispatcher),
                Middleware(_before, _check_host_and_origin),
                Middleware(_before, self._authenticate),
                Middleware(_before, _read_body),
            ],
        )

    def open_mcp(self, handler: _McpHandler) -> None:
        """Start serving /mcp. Requests for it wait until then, because the hub loads the MCP SDK late."""
        self._mcp.handler = handler
        self._mcp.ready.set()

    async def _authenticate(self, request: Request) -> None:
        """Set `request.state.caller` to the session or the person whose token the request bears."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (caller := await self._dispatcher.authenticate(token)):
            message = "This token belongs to no live session of this hub. To act as the person, unset HERDSMAN_TOKEN."
            raise _HttpError(HTTPStatus.UNAUTHORIZED, Code.DENIED, message)
        request.state.caller = caller

    async def _run_command(self, request: Request) -> JSONResponse:
        if (arguments := object_in(request.state.body)) is None:
            raise _HttpError(HTTPStatus.BAD_REQUEST, Code.INVALID_ARGUMENT, "The body must be one JSON object.")
        name = request.path_params["command"]
        return JSONResponse(await self._dispatcher.run_command(request.state.caller, _pid(request), name, arguments))


class _McpRoute:
    """Passes a session's requests, of any method, to the MCP endpoint."""

    handler: _McpHandler

    def __init__(self) -> None:
        self.ready = anyio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if isinstance(request.state.caller, Session):
            await self.ready.wait()
            await self.handler(request.state.caller, request, request.state.body, send)
        else:
            await _not_found(scope, receive, send)


class _HttpError(HerdsmanError):
    def __init__(self, status: HTTPStatus, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.status = status


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    raise _HttpError(HTTPStatus.NOT_FOUND, Code.NOT_FOUND, "Tools are at /mcp, for a session's token.")


def _errors_as_json(app: ASGIApp, dispatcher: Dispatcher) -> ASGIApp:
    """Answer an error of the middleware or of a route in the form that every other error has."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except HerdsmanError as error:
            status = error.status if isinstance(error, _HttpError) else HTTPStatus.SERVICE_UNAVAILABLE
            await JSONResponse(dispatcher.refusal(error), status)(scope, receive, send)
        except ClientDisconnect:
            pass

    return middleware


def _before(app: ASGIApp, step: Callable[[Request], Awaitable[None]]) -> ASGIApp:
    """Run `step` before `app`. Starlette's `BaseHTTPMiddleware` would cost a task and a stream for each request."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        await step(Request(scope, receive))
        await app(scope, receive, send)

    return middleware


async def _check_host_and_origin(request: Request) -> None:
    """Refuse a remote web page. It can reach loopback, but its Host or its Origin then names its own site."""
    claims = [f"//{request.headers.get('host', '')}", *request.headers.getlist("origin")]
    with suppress(ValueError):
        if all(urlsplit(claim).hostname in _LOOPBACK for claim in claims):
            return
    raise _HttpError(HTTPStatus.FORBIDDEN, Code.DENIED, "The hub answers on 127.0.0.1 only.")


async def _read_body(request: Request) -> None:
    """Set `request.state.body`, unless the body is over the limit."""
    too_large = _HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, Code.TOO_LARGE, request_too_large().message)
    if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise too_large
    request.state.body = well_formed_json(bytes(body)).encode()


def _pid(request: Request) -> int:
    """Return the process that the request says it comes from, or 0."""
    claimed = request.headers.get("herdsman-pid", "")
    return int(claimed) if re.fullmatch("[0-9]{1,9}", claimed) else 0
