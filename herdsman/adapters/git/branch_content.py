"""Reads what a branch brings to its target: modes, objects and text, where a diff would show only names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from herdsman.adapters.git.command import in_batches, run_git
from herdsman.adapters.git.file_entry import FileEntry

_PLAIN = ("--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_NAMES_ONLY = ("-z", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules", "--extended-regexp")


@dataclass(frozen=True)
class ChangedFile(FileEntry):
    old: str | None  # the object that it was. None for a new file
    new: str


@dataclass(frozen=True)
class BranchContent:
    """What `head` has added or changed since it left `base`."""

    root: Path
    base: str
    head: str

    async def changed_files(self, *filters: str) -> list[ChangedFile]:
        options = ("--raw", "-z", "--no-abbrev", "--diff-filter=d", *_PLAIN, *filters)
        fields = (await run_git(self.root, "diff", *options, f"{self.base}...{self.head}", "--")).fields
        rows = ((facts.split(), name) for facts, name in zip(fields[::2], fields[1::2], strict=True))
        return [
            ChangedFile(name, mode, None if status == "A" else old, new) for (_, mode, old, new, status), name in rows
        ]

    async def all_names(self) -> list[str]:
        return (await run_git(self.root, "ls-tree", "-r", "-z", "--name-only", self.head)).fields

    async def holding(self, commit: str, names: Sequence[str], *patterns: str) -> set[str]:
        """Return those of a commit's files in which each of these extended regular expressions matches a line."""
        options = ["--files-with-matches", "--all-match", *_NAMES_ONLY, *(f"-e{pattern}" for pattern in patterns)]
        found = set[str]()
        for batch in in_batches([f":(literal){name}" for name in names]):
            listed = await run_git(self.root, "grep", *options, commit, "--", *batch, accept=(0, 1))
            found.update(field.removeprefix(f"{commit}:") for field in listed.fields)
        return found

    async def large_files(self, least_bytes: int) -> list[str]:
        """Name the large files that any of the commits brings, even those that a later one deletes."""
        options = ("--objects", f"{self.base}..{self.head}")
        omitting = ("--quiet", f"--filter=blob:limit={least_bytes}", "--filter-print-omitted")
        if not (
            large := set((await run_git(self.root, "rev-list", *options, *omitting)).text.replace("~", "").split())
        ):
            return []
        rows = (line.partition(" ") for line in (await run_git(self.root, "rev-list", *options)).text.split("\n"))
        return list(dict.fromkeys(name for blob, _, name in rows if blob in large))

    async def link_target(self, link: ChangedFile) -> str:
        return (await run_git(self.root, "cat-file", "blob", link.new)).text
