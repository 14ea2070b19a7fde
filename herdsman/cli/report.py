"""The commands report and why."""

from __future__ import annotations

import sys
import textwrap
from argparse import Namespace
from typing import TYPE_CHECKING, TextIO

from herdsman.cli.output import respond, width_of
from herdsman.cli.terminal import current_folder
from herdsman.client.startup import connect
from herdsman.model.report_text import as_markdown, as_text

if TYPE_CHECKING:
    from herdsman.model.api.commands import Origin, Report

_WIDEST = 160


def report(arguments: Namespace) -> None:
    answer = connect().report(folder=str(current_folder()), since=arguments.since)
    respond(arguments, answer, as_markdown(answer) if arguments.markdown else describe_report(answer, sys.stdout))


def describe_report(answer: Report, stream: TextIO) -> str:
    return as_text(answer, min(width_of(stream), _WIDEST))


def why(arguments: Namespace) -> None:
    origin = connect().why(folder=str(current_folder()), subject=arguments.subject)
    respond(arguments, origin, _describe(origin))


def _describe(origin: Origin) -> str:
    goal, subject = origin["goal"], origin["message"].partition("\n")[0]
    sections = {
        f"Commit {origin['commit'][:10]}, by {origin['author']} on {origin['time'][:10]}": subject,
        f"Goal {goal['goal']}, which is {goal['state']}" if goal else "Goal": goal and goal["text"],
        f"Task of {origin['branch']}": origin["task"],
        "Report": origin["report"],
        "This hub has no record of it. It came with this commit of Herdsman's": origin.get("merge"),
    }
    shown = [f"{title}:\n{textwrap.indent(text, '    ')}" for title, text in sections.items() if text]
    return "\n\n".join(shown if origin["branch"] else [*shown, "It is no work of Herdsman's."])
