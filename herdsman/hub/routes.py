"""The modules whose tools and commands the hub serves."""

from types import ModuleType
from typing import TypeVar

from herdsman.hub.commands import (
    admin,
    approvals,
    attach,
    backlog,
    clean,
    evidence,
    feeds,
    inspection,
    pause,
    progress,
    report,
    review,
    roles,
    run,
    sessions,
    shifts,
    status,
    undoing,
    web,
)
from herdsman.hub.declare import Command, Tool
from herdsman.hub.tools import (
    agents,
    goals,
    handoffs,
    integration,
    messages,
    peers,
    plans,
    questions,
    removal,
    staff,
    work,
)

T = TypeVar("T", Tool, Command)


def _declared_in(kind: type[T], *modules: ModuleType) -> tuple[T, ...]:
    return tuple(each for module in modules for each in vars(module).values() if isinstance(each, kind))


# Models and docs/tools.md get the tools in this order.
TOOLS = _declared_in(
    Tool, work, integration, removal, goals, plans, staff, agents, questions, handoffs, peers, messages
)
COMMANDS = _declared_in(
    Command,
    run,
    progress,
    backlog,
    shifts,
    sessions,
    pause,
    roles,
    attach,
    status,
    report,
    feeds,
    inspection,
    review,
    evidence,
    approvals,
    undoing,
    clean,
    web,
    admin,
)
