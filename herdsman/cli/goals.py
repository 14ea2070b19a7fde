"""The commands add, edit, goals and work."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from herdsman.cli.goal import read_goal
from herdsman.cli.grammar import UsageError
from herdsman.cli.harnesses import with_harness
from herdsman.cli.output import respond, warn
from herdsman.cli.render.goals import describe_shift, goal_table
from herdsman.cli.terminal import current_folder, here
from herdsman.client.attachments import attaching
from herdsman.client.startup import connect

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import GoalList


def add(arguments: Namespace) -> None:
    flags = _flags(arguments)
    if not (flags["text"] or arguments.issue or arguments.label):
        raise UsageError("Give a GOAL, --file, --issue or --label.")
    answer = connect().add(folder=str(current_folder()), label=arguments.label, **flags)
    _respond(arguments, answer, goal_table(answer["goals"]) if answer["goals"] else "No goal is new.")


def edit(arguments: Namespace) -> None:
    answer = connect().edit(goal=arguments.id, folder=here(), **_flags(arguments))
    _respond(arguments, answer, goal_table(answer["goals"]))


def goals(arguments: Namespace) -> None:
    answer = connect().goals(folder=str(current_folder()), all=arguments.all)
    none = "No goal yet." if arguments.all else "No goal is unfinished."
    listed = goal_table(answer["goals"]) if answer["goals"] else f'{none} Queue one with `herdsman add "GOAL"`.'
    _respond(arguments, answer, f"{listed}\n\n{describe_shift(answer['shift'])}" if answer["shift"] else listed)


def work(arguments: Namespace) -> None:
    hub, folder = connect(), str(current_folder())
    limits = {"until": arguments.until, "budget": arguments.budget, "tokens": arguments.tokens}
    if arguments.stop:
        if any(limits.values()):
            raise UsageError("--stop takes no limits.")
        sequel = (
            "Open turns, checks and merges go on. `herdsman work` carries on the rest, and `herdsman pause` stops all."
        )
        ended = hub.end_shift(folder=folder)
        respond(arguments, ended, " ".join(ended["warnings"]) or f"The shift is over. {sequel}")
        return
    plan = with_harness(hub, lambda: hub.work(folder=folder, environment=dict(os.environ), **limits))
    listed = (
        goal_table(plan["goals"])
        if plan["goals"]
        else 'It has no goal. Queue one with `herdsman add "GOAL"`, and run this again.'
    )
    heading = [describe_shift(plan["shift"])] if plan["shift"] else []
    sequel = "You can close this terminal. `herdsman goals` shows how it goes, and `herdsman work --stop` ends it."
    _respond(arguments, plan, "\n".join([*heading, *plan["terms"], "", listed, "", sequel]))


def _flags(arguments: Namespace) -> dict[str, Any]:
    """Read what `add` and `edit` share. With `--after none`, a goal builds on no other."""
    return {
        "text": read_goal(arguments),
        "source": arguments.file if arguments.file != "-" else None,
        "environment": dict(os.environ),
        "issues": arguments.issue,
        "after": arguments.after and [name for name in arguments.after if name != "none"],
        "priority": arguments.priority,
        "budget": arguments.budget,
        "accept": arguments.accept and [command for command in arguments.accept if command != "none"],
        **attaching(arguments.attach),
    }


def _respond(arguments: Namespace, answer: GoalList, text: str) -> None:
    respond(arguments, answer, text)
    for warning in answer["warnings"]:
        warn(warning)
