"""Decides whom a bridge speaks for."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from herdsman.client.bridge.empty_server import Bystander
from herdsman.client.bridge.hook_socket import open_to_hooks
from herdsman.client.bridge.relay import Relay
from herdsman.client.bridge.stdio import Message, Request, Responder, Stdio
from herdsman.client.bridge.turn_end import HOOK_TOOL, TurnEnd
from herdsman.client.endpoint import Endpoint, port_in
from herdsman.client.joining import Newcomer, attached
from herdsman.model.environment import HOME, MARK, TOKEN, URL
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home


def serve(home: Home, newcomer: Newcomer) -> None:
    """As the session in the environment, else as a new one that lasts until the input closes."""
    with ExitStack() as seat:
        has_token = os.environ.get(TOKEN)
        endpoint = Endpoint.resolve(token=None, url=None) if has_token else seat.enter_context(_joined(home, newcomer))
        stdio = Stdio()
        stdio.serve(Relay(endpoint, stdio.write).respond)


def serve_connected(home: Home, newcomer: Newcomer) -> None:
    """For a program's own settings, which every copy of it reads. It stays up in any case, or the hook would fail."""
    stdio = Stdio()
    if _is_inside_a_session():
        stdio.serve(_with_hook(Bystander().respond, TurnEnd(home, None)))
        return
    with ExitStack() as seat:
        try:
            endpoint = seat.enter_context(_joined(home, newcomer))
            respond, turn_end = Relay(endpoint, stdio.write).respond, TurnEnd(home, endpoint)
        except HerdsmanError as error:
            print(reason := f"Herdsman has no tools for this conversation. {error.message}", file=sys.stderr)
            respond, turn_end = Bystander(reason).respond, TurnEnd(home, None)
        seat.enter_context(open_to_hooks(home, turn_end))  # even so: a hook must see that there is a second bridge
        stdio.serve(_with_hook(respond, turn_end))


@contextmanager
def _joined(home: Home, newcomer: Newcomer) -> Iterator[Endpoint]:
    address = home.read_address()
    if (url := os.environ.get(URL)) and port_in(url) != (address and address.port):
        raise HerdsmanError(
            Code.DENIED,
            f"{URL} names another hub than the one in {home.path}, and a bridge joins only that of its home. "
            f"Unset it, or set {HOME} to that hub's home.",
        )
    for farewell in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(farewell, lambda *_: sys.exit(0))
    with attached(home, newcomer, agent_pid=os.getppid(), bridge_pid=os.getpid()) as endpoint:
        yield endpoint


def _is_inside_a_session() -> bool:
    """Some programs keep their environment from their servers, so this looks at the programs' own too."""
    from herdsman.adapters.process.identity import environments_above  # on use: it needs a library

    return any(each.get(MARK) or each.get(TOKEN) for each in (os.environ, *environments_above()))


def _with_hook(respond: Responder, turn_end: TurnEnd) -> Responder:
    def respond_to_either(request: Request) -> Iterable[Message]:
        if not request.calls(HOOK_TOOL):
            return respond(request)
        continued = request.arguments.get("continued") not in (False, "false")  # Claude Code fills in text
        room = request.arguments.get("room")
        verdict = turn_end.verdict(continued=continued, room=room if isinstance(room, int) else None)
        return [request.answer(content=[{"type": "text", "text": verdict}])]

    return respond_to_either
