"""A server with no tools, for a program that starts the bridge but must not join, or cannot."""

from collections.abc import Iterator

from herdsman import __version__
from herdsman.client.bridge.stdio import METHOD_NOT_FOUND, Message, Request, failure


class EmptyServer:
    def __init__(self, reason: str | None = None) -> None:
        """Take the `reason` why there are no tools, which the model is told and can pass on."""
        self._instructions = {"instructions": reason} if reason else {}

    def respond(self, request: Request) -> Iterator[Message]:
        if request.method == "initialize":
            yield request.answer(
                protocolVersion=request.params.get("protocolVersion"),
                capabilities={"tools": {}},
                serverInfo={"name": "herdsman", "version": __version__},
                **self._instructions,
            )
        elif request.method == "tools/list":
            yield request.answer(tools=[])
        elif request.method == "ping":
            yield request.answer()
        else:
            yield failure(request.message["id"], METHOD_NOT_FOUND, "This server has joined no hub, and has no tools.")
