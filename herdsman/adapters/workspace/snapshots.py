"""Saves a worktree's state as one commit, and restores it.

The commit's tree is the worktree's files. Its first parent is the worktree's head, and its last is the branch's.
"""

import os
import shutil
import tempfile
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import CHECKOUT_SECONDS, in_batches, run_git
from herdsman.adapters.git.repository import Repository
from herdsman.model.fixed_limits import MIB

_LARGEST_NEW_FILE_BYTES = 50 * MIB  # Git hosts refuse a whole push for one file of twice this size


async def take_snapshot(repository: Repository, checkout: Checkout, branch: str, *, previous: str | None) -> str | None:
    """Commit a worktree's state without changing it. Return `previous` if nothing is new, and Git still has it."""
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


async def commit_everything(repository: Repository, checkout: Checkout, branch: str, ref: str) -> str:
    """Commit a worktree's state under `ref`, and detach its head there, so that it is clean. No file changes."""
    head, tree = await checkout.head(), await _tree_of_files(checkout)
    staged = (await run_git(checkout.path, "write-tree", accept=(0, 128))).text  # there is none during a conflict
    parents, committed = [head, await repository.head_of(branch) or head], await repository.tree_of(head)
    if staged not in ("", tree, committed):
        parents.append(await repository.synthetic_commit(staged, [head], f"What was staged in {branch}"))
    if tree != committed or set(parents) != {head}:
        message = f"The worktree of {branch}, as it was when it was dropped"
        head = await repository.synthetic_commit(tree, list(dict.fromkeys(parents)), message)
    await repository.set_ref(ref, head)
    await checkout.detach_in_place(head)
    return head


async def branch_head_in(repository: Repository, snapshot: str) -> str:
    return (await repository.parents_of(snapshot))[-1]


async def create_worktree(
    repository: Repository, path: Path, branch: str, snapshot: str | None, *, sandboxed: bool, force: bool = False
) -> None:
    """Add a worktree for a branch, and restore a snapshot in it. Uncommitted changes come back unstaged."""
    await repository.worktrees.add(path, branch, hooks=not sandboxed, force=force)  # hooks may run the branch's code
    if not snapshot:
        return
    checkout = Checkout(path, sandboxed=sandboxed)
    if (head := (await repository.parents_of(snapshot))[0]) != await checkout.head():
        await checkout.detach_at(head)
    await checkout.overwrite_files(snapshot)
    await checkout.git("read-tree", "--reset", "--no-recurse-submodules", "HEAD")


async def _tree_of_files(checkout: Checkout) -> str:
    """Write the worktree's files as a tree, through a copy of the index.

    `git add` would run Git in nested repositories, under settings that an agent wrote.
    """
    gone, present = await anyio.to_thread.run_sync(_split_gone_from_present, checkout.path, await checkout.status())
    with tempfile.TemporaryDirectory() as folder:
        index = Path(shutil.copy2(await checkout.git_dir() / "index", folder))
        for options, names in ((["--force-remove"], gone), (["--add", "--remove", "--replace"], present)):
            for batch in in_batches(names):
                arguments = [*options, "--", *batch]
                await run_git(checkout.path, "update-index", *arguments, index=index, seconds=CHECKOUT_SECONDS)
        return (await run_git(checkout.path, "write-tree", index=index)).text


def _split_gone_from_present(root: Path, changes: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Sort changed files into deleted and present. Untracked repositories and large new files are left out."""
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
    except OSError:  # the file was deleted just now
        return False
