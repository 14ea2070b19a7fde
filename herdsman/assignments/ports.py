"""Gives each worktree ports of its own, so that the servers started in two of them do not collide."""

from pathlib import Path

from sqlalchemy import select

from herdsman.services import Services
from herdsman.store.tables import PortRange
from herdsman.store.transaction import Tx
from herdsman.workspace.port import Workspace
from herdsman.workspace.ports import RANGE_SIZE


async def port_variables(services: Services, workspace: Workspace) -> dict[str, str]:
    """None for a folder of the person's own."""
    folder, machine, home = workspace.path, workspace.machine or "", services.home
    if not (machine or folder.is_relative_to(home.worktrees) or folder.is_relative_to(home.scratch)):
        return {}
    async with services.lock("ports", machine):
        allotted = await services.store.run(_allotted_on, machine)
        if not (first := next((first for first, its in allotted.items() if its == folder), None)):
            first = await workspace.free_ports(allotted)
            await services.store.run(Tx.merge, PortRange(machine=machine, first=first, folder=folder))
    return {"HERDSMAN_PORT": str(first), "HERDSMAN_PORT_LAST": str(first + RANGE_SIZE - 1)}


def _allotted_on(tx: Tx, machine: str) -> dict[int, Path]:
    return {each.first: each.folder for each in tx.scalars(select(PortRange).where(PortRange.machine == machine))}
