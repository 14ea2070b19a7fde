"""Finds out whether a worktree exists. Any doubt is an error, so that work is never taken to be gone by mistake."""

from pathlib import Path

import anyio

from herdsman.adapters.git.worktrees import Worktrees, find_entry
from herdsman.adapters.workspace.interface import Inventory
from herdsman.model.errors import Code, HerdsmanError


async def take_inventory(worktrees: Worktrees, path: Path, branch: str) -> Inventory:
    entries = await worktrees.entries()
    entry, exists = find_entry(entries, path), await anyio.Path(path).exists()
    if entry and exists and not entry.prunable:
        return Inventory(entry, is_present=True)

    _, *linked = entries  # a moved worktree cannot have become the primary checkout
    moved = next((each for each in linked if each.branch == branch), None)
    if exists:
        doubt = "its folder is there, but Git does not know it as a worktree. Try `git worktree repair`"
    elif entry and entry.locked:
        doubt = "its folder is missing, but it is locked. Bring the folder back, or run `git worktree unlock`"
    elif entry and not await anyio.Path(path.parent).exists():
        doubt = f"all of {path.parent} is missing. Bring it back, or run `git worktree remove` on the worktree"
    elif moved and not entry:
        doubt = f"it is gone, but the branch is checked out in {moved.path}. Move that back, or leave the branch"
    else:
        return Inventory(entry, is_present=False)
    raise HerdsmanError(Code.UNAVAILABLE, f"The work on {branch} is kept, as {path} is in doubt: {doubt}.")
