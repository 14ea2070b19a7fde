"""install, and the offer of it to a command that finds its harness missing."""

import os
from argparse import Namespace

from herdsman.cli.output import respond, warn
from herdsman.cli.terminal import confirm, has_terminal
from herdsman.client.connection import Connection, RefusalError
from herdsman.client.startup import connect
from herdsman.model.answers import JsonObject


def install(arguments: Namespace) -> None:
    answer = _install(connect(), arguments.harness, agreed=arguments.yes)
    respond(arguments, answer, f"Installed in {answer['folder']}. `herdsman doctor` says whether it is logged in.")


def ask_with_harness(hub: Connection, command: str, /, **arguments: object) -> JsonObject:
    """`hub.ask`, for a command that starts sessions."""
    while True:
        try:
            return hub.ask(command, **arguments)
        except RefusalError as refusal:
            if not refusal.missing_harness or not has_terminal():
                raise
            warn(f"The harness `{refusal.missing_harness}` is not installed, or lacks its ACP adapter.")
            _install(hub, refusal.missing_harness, agreed=False)


def _install(hub: Connection, harness: str, *, agreed: bool) -> JsonObject:
    warn(hub.ask("review_installation", harness=harness)["summary"])
    if not agreed:
        confirm("Install it?")
    warn("Installing. This can take a few minutes.")
    return hub.ask("install", harness=harness, environment=dict(os.environ))
