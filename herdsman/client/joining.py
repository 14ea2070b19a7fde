"""Holds an attached session for a script, or for the program that a bridge serves."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Literal

from herdsman.client.connection import HubGoneError
from herdsman.client.endpoint import Endpoint
from herdsman.client.mcp import is_admitted
from herdsman.client.startup import connect, wait_until_settled
from herdsman.settings.home import Home

JoinRole = Literal["chief", "manager", "lead"]


def joined(role: JoinRole, name: str | None, folder: str | Path) -> AbstractContextManager[Endpoint]:
    place = {"folder": str(Path(folder).resolve()), "environment": dict(os.environ)}
    return attached(Home.of_user(), {"role": role, "name": name, **place}, os.getpid())


@contextmanager
def attached(home: Home, newcomer: Mapping[str, object], agent_pid: int) -> Iterator[Endpoint]:
    row = connect(home).ask("join", **newcomer, agent_pid=agent_pid)
    endpoint = Endpoint(row["token"], home)
    try:
        yield endpoint
    finally:
        with suppress(HubGoneError):  # then the seat is free once the agent's process has ended
            # Starting a hub would resume work that the person has stopped. In another hub, the ID is someone else's.
            if wait_until_settled(home) and is_admitted(endpoint):
                connect(home).ask("stop", session=row["session"])
