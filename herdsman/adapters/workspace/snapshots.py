"""A worktree's state as one commit: its files are the tree, and its head and then its branch's are the parents."""

import os
import shutil
import tempfile
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import CHECKOUT_SECONDS, run_git
from herdsman.adapters.git.repository import Repository
from herdsman.model.limits import MIB

_LARGEST_NEW_FILE_BYTES = 50 * MIB  # forges refuse a whole push for one file of twice that
_NAMES_AT_ONCE = 200


async def take_snapshot(repository: Repository, checkout: Checkout, branch: str, *, previous: str | None) -> str | None:
    """It changes nothing in the worktree. If nothing is new, it is `previous`, unless Git has pruned that."""
    branch_head = await repository.head_of(branch)
    if await anyio.Path(checkout.path).exists():
        head, tree = await checkout.head(), await _tree_of_files(checkout)
    elif branch_head:
        head, tree = branch_head, await repository.tree_of(branch_head)
    else:
        return previous
    parents = list(dict.fromkeys([head, branch_head or head]))
    known = previous and await repository.resolve(previous)
    if known and (tree, parents) == (await repository.tree_of(known), await repository.parents_of(known)):
        return known
    return await repository.synthetic_commit(tree, parents, f"The worktree of {branch}, as Herdsman saved it")


async def branch_head_in(repository: Repository, snapshot: str) -> str:
    return (await repository.parents_of(snapshot))[-1]


async def create_worktree(
    repository: Repository, path: Path, branch: str, snapshot: str | None, *, sandboxed: bool, force: bool = False
) -> None:
    """What was uncommitted in the snapshot is so again, though none of it is staged."""
    await repository.worktrees.add(path, branch, hooks=not sandboxed, force=force)  # hooks may run the branch's code
    if not snapshot:
        return
    checkout = Checkout(path, sandboxed=sandboxed)
    if (head := (await repository.parents_of(snapshot))[0]) != await checkout.head():
        await checkout.detach_at(head)
    await checkout.overwrite_files(snapshot)
    await checkout.git("read-tree", "--reset", "--no-recurse-submodules", "HEAD")


async def _tree_of_files(checkout: Checkout) -> str:
    """Not by `git add`, which would run Git in nested repositories, under settings that an agent wrote."""
    gone, present = await anyio.to_thread.run_sync(_split_gone_from_present, checkout.path, await checkout.status())
    with tempfile.TemporaryDirectory() as folder:
        index = Path(shutil.copy2(await checkout.git_dir() / "index", folder))
        for options, names in ((["--force-remove"], gone), (["--add", "--remove", "--replace"], present)):
            for start in range(0, len(names), _NAMES_AT_ONCE):
                arguments = [*options, "--", *names[start : start + _NAMES_AT_ONCE]]
                await run_git(checkout.path, "update-index", *arguments, index=index, seconds=CHECKOUT_SECONDS)
        return (await run_git(checkout.path, "write-tree", index=index)).text


def _split_gone_from_present(root: Path, changes: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    gone, present = [], []
    for letters, name in changes:
        if not os.path.lexists(file := root / name) or (letters[1] == "D" and letters[0] != "U"):
            gone.append(name)
        elif letters != "??" or not (name.endswith("/") or _is_large(file)):
            present.append(name)
    return gone, present


def _is_large(file: Path) -> bool:
    try:
        return file.lstat().st_size > _LARGEST_NEW_FILE_BYTES
    except OSError:  # it has just gone
        return False
