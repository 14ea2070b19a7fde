"""The hub's HTTP face: /mcp for sessions' tools, /api/COMMAND for the person's commands."""

import re
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from herdsman.door.door import Door
from herdsman.door.inbox import Inbox
from herdsman.hub.long_calls import LongCalls
from herdsman.hub.mcp_server import VISIT, Visit
from herdsman.hub.tool_changes import standing_stream
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.json_text import object_in, well_formed_json
from herdsman.model.limits import REQUEST_BYTES, request_too_large
from herdsman.policy.requests import Person
from herdsman.store.tables import Session

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class _TurnedAwayError(HerdsmanError):
    def __init__(self, status: HTTPStatus, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.status = status


class Gate:
    def __init__(self, door: Door, mcp: ASGIApp) -> None:
        self._door = door
        self._mcp = mcp
        self._long_calls = LongCalls()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            _check_origin(request)
            caller = await self._authenticate(request)
            body = await _read_body(request)
            path: str = scope["path"]
            if path.rstrip("/") == "/mcp" and isinstance(caller, Session):
                if request.method == "GET":
                    stream = standing_stream(self._door.services, caller, request.headers.get("last-event-id"))
                    await stream(scope, receive, send)
                else:
                    await self._serve_mcp(caller, body, scope, receive, send)
            elif path.startswith("/api/") and request.method == "POST":
                answer = await self._door.run_command(
                    caller, _pid(request), path.removeprefix("/api/"), _arguments(body)
                )
                await JSONResponse(answer)(scope, receive, send)
            else:
                raise _TurnedAwayError(
                    HTTPStatus.NOT_FOUND, Code.NOT_FOUND, "Tools are at /mcp, for a session's token."
                )
        except HerdsmanError as error:
            status = error.status if isinstance(error, _TurnedAwayError) else HTTPStatus.SERVICE_UNAVAILABLE
            await JSONResponse(self._door.refusal(error), status)(scope, receive, send)
        except ClientDisconnect:
            pass

    async def _authenticate(self, request: Request) -> Session | Person:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (caller := await self._door.authenticate(token)):
            return caller
        raise _TurnedAwayError(
            HTTPStatus.UNAUTHORIZED,
            Code.DENIED,
            "This token belongs to no live session of this hub. To act as the person, unset HERDSMAN_TOKEN.",
        )

    async def _serve_mcp(self, session: Session, body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        match rpc := object_in(body) or {}:
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                self._long_calls.give_up(session.id, request_id)
        inbox = Inbox(session.id)
        unread = [{"type": "http.request", "body": body}]
        caller_gone = arrived = False

        async def replay() -> Message:
            nonlocal caller_gone
            message = unread.pop() if unread else await receive()
            caller_gone |= message["type"] == "http.disconnect"
            return message

        async def watch(message: Message) -> None:
            nonlocal arrived
            arrived |= inbox.handed_out and not caller_gone
            if message["type"] == "http.response.start" and rpc.get("method") == "initialize":
                # It means nothing to a stateless server, but without one some clients listen for no notifications.
                message["headers"] = [*message["headers"], (b"mcp-session-id", session.id.encode())]
            await send(message)

        try:
            await self._mcp({**scope, VISIT: Visit(session, inbox, self._long_calls)}, replay, watch)
        finally:
            with anyio.CancelScope(shield=True), suppress(HerdsmanError):  # else the next start takes them back
                if not inbox.went_out_empty:
                    await self._door.services.store.run(inbox.settle, arrived=arrived)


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
