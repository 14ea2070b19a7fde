"""The command install, and its offer when another command finds a harness missing."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from herdsman.cli.output import respond, warn
from herdsman.cli.terminal import confirm, has_terminal
from herdsman.client.connection import Connection, RefusalError
from herdsman.client.startup import connect

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import Installed

T = TypeVar("T")


def install(arguments: Namespace) -> None:
    answer = _install(connect(), arguments.harness, agreed=arguments.yes)
    respond(arguments, answer, f"Installed in {answer['folder']}. `herdsman doctor` says whether it is logged in.")


def with_harness(hub: Connection, request: Callable[[], T]) -> T:
    """Make a request that starts sessions. If its harness is missing, offer to install that and try again."""
    while True:
        try:
            return request()
        except RefusalError as refusal:
            if not refusal.missing_harness or not has_terminal():
                raise
            warn(f"The harness `{refusal.missing_harness}` is not installed, or lacks its ACP adapter.")
            _install(hub, refusal.missing_harness, agreed=False)


def _install(hub: Connection, harness: str, *, agreed: bool) -> Installed:
    warn(hub.review_installation(harness=harness)["summary"])
    if not agreed:
        confirm("Install it?")
    warn("Installing. This can take a few minutes.")
    return hub.install(harness=harness, environment=dict(os.environ))
