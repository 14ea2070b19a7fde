"""Puts a request to the person at their terminal, and passes their answer to the hub."""

import sys
from collections.abc import Callable
from contextlib import suppress

from herdsman.cli.approvals import describe_approval
from herdsman.cli.branches import show_diff
from herdsman.cli.output import warn
from herdsman.cli.terminal import ask
from herdsman.client.connection import Connection, HubGoneError, RefusalError
from herdsman.model.api.commands import ApprovalRow


def ask_person(hub: Callable[[], Connection], request: ApprovalRow, is_open: Callable[[], bool]) -> None:
    """Ask until there is an answer, or none for now. `is_open` is called while the person thinks."""
    warn(f"\n{describe_approval(request)}")
    with suppress(HubGoneError):  # the request is stored, and is listed at the end
        try:
            if request["kind"] != "question":
                _ask_for_approval(hub, request, is_open)
            elif reply := ask("Your answer, or Enter for later:", is_open):
                hub().answer(id=request["id"], text=reply)
        except RefusalError as error:
            warn(error.message)


def _ask_for_approval(hub: Callable[[], Connection], request: ApprovalRow, is_open: Callable[[], bool]) -> None:
    branch = request["branch"] if request["kind"] in ("integrate", "goal", "remove_worktree") else None
    question = f"Approve? [y]es, [n]o, {'[d]iff, ' * bool(branch)}or Enter for later:"
    while (reply := ask(question, is_open).lower()) in ("d", "diff") and branch:
        try:
            show_diff(hub().diff(branch=branch, folder=request["project"]), sys.stderr)
        except RefusalError as error:
            warn(error.message)
    if reply in ("y", "yes"):
        hub().approve(id=request["id"])
    elif reply in ("n", "no"):
        reason = ask("Why? (optional)", is_open)
        hub().deny(id=request["id"], reason=reason or None)
