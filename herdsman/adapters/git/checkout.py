"""One working tree: its head, its files and the operation that it may be in the middle of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.command import BRANCHES, CHECKOUT_SECONDS, EVERY_FILE, NO_HOOKS, Output, in_batches, run_git
from herdsman.adapters.git.file_entry import FileEntry
from herdsman.adapters.git.folders import worktree_named_by
from herdsman.model.text import well_formed

_OPERATION_FILES = {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge", "BISECT_START": "bisect"}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # no files, in a reftable repository
_FIRST_MATCH = ("core.warnAmbiguousRefs=false",)
# A rebase or a bisect detaches the head, and notes in one of these files the branch that it will return to.
_ORIGINAL_BRANCH_FILES = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


@dataclass(frozen=True)
class Tracked(FileEntry):
    """A file in the index, as `git ls-files -v --stage` lists it."""

    flag: str
    blob: str

    @property
    def is_hidden_from_status(self) -> bool:
        return self.flag.islower() or self.flag == "S"  # assume-unchanged, skip-worktree


class Checkout:
    def __init__(self, path: Path, *, sandboxed: bool = False) -> None:
        """With `sandboxed`, Git runs no hook and no filter of a nested repository, which an agent could plant."""
        self.path = path
        self.sandboxed = sandboxed
        self._submodules = f"--ignore-submodules={'dirty' if sandboxed else 'none'}"
        self._checking_out = (*EVERY_FILE, *NO_HOOKS) if sandboxed else EVERY_FILE

    async def git(self, *arguments: str) -> Output:
        return await run_git(self.path, *arguments)

    async def git_dir(self) -> anyio.Path:
        return anyio.Path((await self.git("rev-parse", "--absolute-git-dir")).text)

    async def git_dirs(self) -> list[Path]:
        """Return the worktree's own Git folder and the shared one. A primary checkout has only one."""
        found = await self.git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
        return list(dict.fromkeys(map(Path, found.text.split("\n"))))

    async def hooks_folder(self) -> Path:
        return Path((await self.git("rev-parse", "--path-format=absolute", "--git-path", "hooks")).text)

    async def ignored_hooks(self) -> list[str]:
        """List the ignored files in a `core.hooksPath` that is inside the checkout, as husky's is."""
        folder = (await run_git(self.path, "config", "core.hooksPath", accept=(0, 1))).text
        if not folder or folder.startswith(("/", "~")):
            return []
        options = ("-z", "--others", "--ignored", "--exclude-standard")
        return (await run_git(self.path, "ls-files", *options, "--", f":(literal){folder}", accept=(0, 128))).fields

    async def is_linked_here(self) -> bool:
        """Whether this worktree and its Git folder point at each other, so that Git works on no other files."""
        top, git_dir = (await self.git("rev-parse", "--show-toplevel", "--absolute-git-dir")).text.split("\n")
        named = await anyio.to_thread.run_sync(worktree_named_by, Path(git_dir))
        return named == Path(await anyio.Path(top).resolve()) == Path(await anyio.Path(self.path).resolve())

    async def head(self) -> str:
        return (await self.git("rev-parse", "HEAD")).text

    async def branch(self) -> str | None:
        """Return the branch that is checked out, or None if the head is detached."""
        found = await run_git(self.path, "symbolic-ref", "--quiet", "HEAD", accept=(0, 1))
        return found.text.removeprefix(BRANCHES) or None

    async def has_been_on(self, branch: str) -> bool:
        """Whether this worktree has ever switched to a branch, as far as its reflog tells."""
        entries = (
            await self.git("log", "--walk-reflogs", "-z", "--no-show-signature", "--format=%gs", "HEAD", "--")
        ).fields
        return any(entry.startswith("checkout: ") and entry.endswith(f" to {branch}") for entry in entries)

    async def uncommitted(self) -> list[str]:
        """List changed, staged and untracked files, even those that the person's Git settings hide."""
        return [well_formed(name) for _, name in await self.status()]

    async def status(self) -> list[tuple[str, str]]:
        """List the uncommitted files, each as its two status letters and its name."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", self._submodules)
        return [(field[:2], field[3:]) for field in (await self.git("status", *options)).fields]

    async def ignored(self) -> list[str]:
        """List ignored files. A folder that is ignored whole is one entry, with a slash at its end."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", self._submodules)
        return [field[3:] for field in (await self.git("status", *options)).fields if field.startswith("!!")]

    async def tracked(self) -> list[Tracked]:
        rows = (field.split("\t", 1) for field in (await self.git("ls-files", "-z", "-v", "--stage")).fields)
        return [Tracked(name, mode, flag, blob) for facts, name in rows for flag, mode, blob, _ in [facts.split()]]

    async def tracked_though_ignored(self) -> list[str]:
        return (await self.git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")).fields

    async def filters_of(self, names: Sequence[str]) -> dict[str, str]:
        """Return the `filter` attribute of each file, which is `unspecified` for most."""
        fields = [
            each
            for batch in in_batches(names)
            for each in (await self.git("check-attr", "-z", "filter", "--", *batch)).fields
        ]
        return dict(zip(fields[::3], fields[2::3], strict=True))

    async def has_submodules(self) -> bool:
        """Whether the index has a submodule, or the Git folder still has a clone of one."""
        return (
            any(file.is_submodule for file in await self.tracked()) or await (await self.git_dir() / "modules").exists()
        )

    async def operation(self) -> str | None:
        """Name the Git operation that is under way, such as a rebase, if there is one."""
        git_dir = await self.git_dir()
        for marker, name in _OPERATION_FILES.items():
            if await (git_dir / marker).exists():
                return name
        for ref, name in _OPERATION_REFS.items():
            options = ("--verify", "--quiet", "--symbolic-full-name")  # a branch of that name has a longer full name
            found = await run_git(self.path, "rev-parse", *options, ref, config=_FIRST_MATCH, accept=(0, 1))
            if found.text == ref:
                return name
        return "cherry-pick or revert" if await (git_dir / "sequencer").exists() else None

    async def will_return_to(self, branch: str) -> bool:
        """Whether a paused rebase or bisect holds this branch, though the head is detached."""
        git_dir = await self.git_dir()
        for bookmark in (git_dir / name for name in _ORIGINAL_BRANCH_FILES):
            if await bookmark.exists():
                return (await bookmark.read_text(errors="replace")).strip().removeprefix(BRANCHES) == branch
        return False

    async def overwrite_files(self, commit: str) -> None:
        """Reset the index and every tracked file to a commit, discarding any changes. The head does not move."""
        options = ("--reset", "-u", "--no-recurse-submodules")
        await run_git(self.path, "read-tree", *options, commit, config=self._checking_out, seconds=CHECKOUT_SECONDS)

    async def detach_at(self, commit: str) -> None:
        """Check out a commit by force, detached. This runs the post-checkout hook, as adding a worktree does."""
        options = ("--quiet", "--detach", "--force", "--no-recurse-submodules")
        await run_git(
            self.path, "checkout", *options, commit, "--", config=self._checking_out, seconds=CHECKOUT_SECONDS
        )

    async def detach_in_place(self, commit: str) -> None:
        """Move the head and the index to a commit, and forget any operation under way. No file changes."""
        for command in ("rebase", "cherry-pick"):  # the second also forgets a revert
            await run_git(self.path, command, "--quit", config=NO_HOOKS, accept=(0, 128))
        await run_git(self.path, "update-ref", "--no-deref", "HEAD", commit, config=NO_HOOKS)
        await run_git(self.path, "reset", "--quiet", "--no-refresh", config=NO_HOOKS, seconds=CHECKOUT_SECONDS)
