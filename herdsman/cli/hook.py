"""hook: reports the end of a turn, for a program whose hooks can only run a command."""

import sys
from argparse import Namespace

from herdsman.client.bridge.hook_socket import ask_own_bridge
from herdsman.model.fixed_limits import REQUEST_BYTES
from herdsman.model.json_text import object_in
from herdsman.settings.home import Home


def hook(arguments: Namespace) -> None:
    event = object_in(sys.stdin.buffer.read(REQUEST_BYTES)) or {}
    print(ask_own_bridge(Home.of_user(), continued=event.get("stop_hook_active") is not False))
