"""The commands approvals, approve, deny and trust."""

from __future__ import annotations

import textwrap
from argparse import Namespace
from typing import TYPE_CHECKING

from herdsman.cli.output import respond, warn
from herdsman.cli.terminal import confirm, current_folder, here
from herdsman.client.startup import connect

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import ApprovalRow

_AFTER_APPROVAL = {
    "integrate": "The branch is queued, and goes ahead if its check passes.",
    "remove_worktree": "The worktree is removed.",
    "message": "The message is on its way, once any earlier ones of its sender are decided.",
    "permission": "The session goes on.",
    "plan": "The Manager starts on it.",
}


def approvals(arguments: Namespace) -> None:
    answer = connect().approvals()
    respond(arguments, answer, describe_approvals(answer["approvals"]) or "No request waits for your approval.")


def approve(arguments: Namespace) -> None:
    hub, named = connect(), arguments.id
    if not arguments.yes:
        warn(describe_approval(shown := hub.review(id=named, folder=here())))
        confirm("Approve?")
        named = shown["id"]  # a branch may have another request by now
    row = hub.approve(id=named, folder=here())
    respond(arguments, row, f"Approved {row['id']}. {_AFTER_APPROVAL[row['kind']]}")


def deny(arguments: Namespace) -> None:
    row = connect().deny(id=arguments.id, folder=here(), reason=arguments.reason)
    respond(arguments, row, f"Denied {row['id']}.")


def trust(arguments: Namespace) -> None:
    hub, folder = connect(), str(current_folder())
    files = hub.untrusted(folder=folder)["files"]
    for file in files:
        warn(f"{file['path']}\n{textwrap.indent(file['text'].rstrip(), '  | ', lambda line: True)}\n")
    if files and not arguments.yes:
        confirm("Commands in these files will run as you. Trust this version of them?")
    answer = hub.trust(folder=folder, versions=[file["version"] for file in files])
    respond(arguments, answer, "Trusted, until they change." if files else "Nothing here needs trust.")


def describe_approval(row: ApprovalRow) -> str:
    # Indented, so that no line of an agent's command can pose as a request of its own.
    return f"{row['id']}  {row['kind']}  {row['project'] or ''}\n{textwrap.indent(row['summary'], '    ')}"


def describe_approvals(rows: list[ApprovalRow]) -> str:
    advice = ["Answer with `herdsman approve ID` or `herdsman deny ID`."] if rows else []
    return "\n".join([*map(describe_approval, rows), *advice])
