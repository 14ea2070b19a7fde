"""What the API and the web view share of HTTP: the form of an error, the limit on a body, and steps before a route."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from herdsman.hub.dispatch import Dispatcher
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import REQUEST_BYTES, request_too_large
from herdsman.model.json_text import object_in, well_formed_json


class HttpError(HerdsmanError):
    def __init__(self, status: HTTPStatus, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.status = status


def errors_as_json(app: ASGIApp, dispatcher: Dispatcher) -> ASGIApp:
    """Answer an error of the middleware or of a route in the form that every other error has."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except HerdsmanError as error:
            status = error.status if isinstance(error, HttpError) else HTTPStatus.SERVICE_UNAVAILABLE
            await JSONResponse(dispatcher.refusal(error), status)(scope, receive, send)
        except ClientDisconnect:
            pass

    return middleware


def before(app: ASGIApp, step: Callable[[Request], Awaitable[None]]) -> ASGIApp:
    """Run `step` before `app`. Starlette's `BaseHTTPMiddleware` would cost a task and a stream for each request."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        await step(Request(scope, receive))
        await app(scope, receive, send)

    return middleware


async def read_body(request: Request) -> None:
    """Set `request.state.body`, unless the body is over the limit."""
    too_large = HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, Code.TOO_LARGE, request_too_large().message)
    if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise too_large
    request.state.body = well_formed_json(bytes(body)).encode()


def arguments_in(request: Request) -> dict[str, Any]:
    """Parse the body that `read_body` has read."""
    if (arguments := object_in(request.state.body)) is None:
        raise HttpError(HTTPStatus.BAD_REQUEST, Code.INVALID_ARGUMENT, "The body must be one JSON object.")
    return arguments
