"""Goals and shifts, in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from herdsman.cli.output import table
from herdsman.model.clock import local_time
from herdsman.model.errors import join_names
from herdsman.model.figures import cost, count
from herdsman.model.text import one_line

if TYPE_CHECKING:  # commands must start at once
    from herdsman.model.api.commands import ShiftRow
    from herdsman.model.api.tools import GoalRow

_REASON_LENGTH = 1000


def goal_table(goals: Sequence[GoalRow]) -> str:
    """Lay goals out, each with its reason on a line below. A reason that several share is given once, at the end."""
    rows = (
        [
            row["goal"],
            row["state"],
            row["priority"],
            join_names(row["after"], 3) if row["after"] else "",
            spent_on(row),
            row["title"],
        ]
        for row in goals
    )
    heading, *lines = table(("GOAL", "STATE", "PRIORITY", "AFTER", "COST", "TITLE"), rows).split("\n")
    sharing: defaultdict[str, list[str]] = defaultdict(list)
    for row in goals:
        sharing[one_line(row["reason"] or "", _REASON_LENGTH)].append(row["goal"])
    own = {names[0]: f"\n    {reason}" for reason, names in sharing.items() if reason and len(names) == 1}
    shared = [f"{', '.join(names)}: {reason}" for reason, names in sharing.items() if reason and len(names) > 1]
    return "\n".join(
        [heading, *(line + own.get(row["goal"], "") for line, row in zip(lines, goals, strict=True)), *shared]
    )


def spent_on(goal: GoalRow) -> str:
    spent = cost(goal["usage"]["usd"], estimated=goal["usage"].get("estimated", False))
    return f"{spent or '$0'} of {cost(goal['budget'])}" if goal["budget"] else spent


def describe_shift(shift: ShiftRow) -> str:
    usage = shift["usage"]
    spent = f"Spent: {cost(usage['usd']) if usage['usd'] else 'no reported cost'}"
    spent += f", of a budget of {cost(shift['budget'])}" if shift["budget"] else ""
    spent += f", and {count(usage['tokens'])} of {count(shift['tokens'])} tokens" if shift["tokens"] else ""
    if shift["ended"]:
        return f"The last shift ended on {local_time(shift['ended'])}. {shift['ending']} {spent}."
    until = f"until {local_time(shift['until'])}" if shift["until"] else "with no deadline"
    unlimited = "" if shift["budget"] or shift["tokens"] else ", with no budget"
    return f"A shift is under way {until}. {spent}{unlimited}."
