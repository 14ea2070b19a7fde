"""Holds an attached session for a script."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from herdsman.client.connection import HubGoneError
from herdsman.client.endpoint import Endpoint
from herdsman.client.startup import connect, wait_until_settled
from herdsman.home import Home

JoinRole = Literal["chief", "manager", "lead"]


@contextmanager
def joined(role: JoinRole, name: str | None, folder: str | Path) -> Iterator[Endpoint]:
    home = Home.of_user()
    place = {"folder": str(Path(folder).resolve()), "environment": dict(os.environ)}
    row = connect(home).ask("join", role=role, name=name, **place, agent_pid=os.getpid())
    try:
        yield Endpoint(row["token"], home)
    finally:
        with suppress(HubGoneError):  # then the seat is free once this process has ended
            if wait_until_settled(home):  # starting a hub would resume work that the person has stopped
                connect(home).ask("stop", session=row["session"])
