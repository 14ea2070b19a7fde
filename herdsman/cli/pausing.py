"""The commands pause and resume."""

from argparse import Namespace

from herdsman.cli.grammar import UsageError
from herdsman.cli.output import respond
from herdsman.cli.terminal import current_folder, here
from herdsman.client.startup import connect
from herdsman.model.errors import join_names


def pause(arguments: Namespace) -> None:
    answer = connect().pause(folder=_scope(arguments))
    lines = [
        f"Paused {answer['project'] or 'everything'}.",
        f"Stopped: {join_names(answer['stopped'])}." if answer["stopped"] else "",
        f"`herdsman resume{' --all' * arguments.all}` carries on.",
    ]
    respond(arguments, answer, " ".join(filter(None, lines)))


def resume(arguments: Namespace) -> None:
    if arguments.branch is not None:
        _resume_one(arguments)
        return
    answer = connect().resume(folder=_scope(arguments))
    lines = [
        f"Resumed {answer['project'] or 'everything'}.",
        f"Restarted after a failure or a budget: {join_names(answer['restarted'])}." if answer["restarted"] else "",
        *(f"{row['name']} stays paused. {row['reason']}" for row in answer["left"]),
        *answer["warnings"],
    ]
    respond(arguments, answer, "\n".join(filter(None, lines)))


def _resume_one(arguments: Namespace) -> None:
    if arguments.all:
        raise UsageError("Give a BRANCH or --all, and not both.")
    row = connect().resume_one(branch=arguments.branch, folder=here(), text=arguments.text)
    outcome = "is resumed" if row["resumed"] else "was not paused"
    sequel = "It is at work." if row["has_work"] else f"It has nothing to do, until `herdsman say {row['name']} TEXT`."
    respond(arguments, row, f"{row['name']} ({row['session']}) {outcome}. {sequel}")


def _scope(arguments: Namespace) -> str | None:
    return None if arguments.all else str(current_folder())
