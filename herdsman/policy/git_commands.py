"""Says what a Git command changes, from its arguments."""

import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

_GLOBAL_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_OPTIONS_WITH_A_VALUE = {
    *("--onto", "--reason", "--type", "--default", "--message", "--exec", "-x"),
    *("--strategy", "-s", "--strategy-option", "-X"),
}
_OPTION = re.compile(r"--[\w-]*(=.*)?|-[^\W_]+", re.DOTALL)  # and not a message such as "- fix the parser"
_CHANGE_A_CHECKOUT = {
    *("add", "am", "apply", "bisect", "checkout", "checkout-index", "cherry-pick", "clean", "commit", "merge", "mv"),
    *("pull", "read-tree", "rebase", "reset", "restore", "revert", "rm", "sparse-checkout", "switch", "update-index"),
}
_CONFIG_EDITS = {"-e", "--edit", "--add", "--unset", "--unset-all", "--remove-section", "edit"}
_CONFIG_READS = {"--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "get"}
_OTHER_CONFIG_FILE = {"--worktree", "-f", "--file"}


class Subject(Enum):
    FILE = auto()
    CHECKOUT = auto()  # its files, its index or its head
    BRANCH = auto()
    STASH = auto()
    REPOSITORY = auto()  # its settings, remotes, tags, reflogs or list of worktrees


class Change(NamedTuple):
    subject: Subject
    path: Path | None  # the file, or the folder that Git runs in. None where the command does not show it
    branch: str = ""


def changes_by_git(arguments: list[str]) -> Iterator[tuple[Subject, list[str], str]]:
    """Yield each thing that a command changes, with the steps of the path to it, and a branch's name."""
    folders, words = [], iter(arguments)
    while (word := next(words, "")).startswith("-"):
        option, equals, value = word.partition("=")
        if option in _GLOBAL_OPTIONS_WITH_A_VALUE and not equals:
            value = next(words, "")
        if option in ("-C", "--git-dir", "--work-tree"):
            folders.append(value.removesuffix("/.git"))
    command, rest = word, list(words)
    options = {flag for each in rest if _OPTION.fullmatch(each) for flag in _flags_in(each)}
    pairs = itertools.pairwise(["", *rest])
    names = [each for before, each in pairs if not each.startswith("-") and before not in _OPTIONS_WITH_A_VALUE]
    if _only_reads(command, options, names):
        return
    if command in _CHANGE_A_CHECKOUT:
        yield Subject.CHECKOUT, folders, ""
    if command == "worktree" and names[:1] in (["remove"], ["move"]):
        yield Subject.FILE, [*folders, *names[1:2]], ""
    if subject := _shared_part(command, options, names):
        yield subject, folders, ""
    for branch in (*_taken_branches(command, options, names), *_moved_branches(command, options, names)):
        yield Subject.BRANCH, folders, branch.removeprefix("refs/heads/")


def _flags_in(word: str) -> list[str]:
    return [word.partition("=")[0]] if word.startswith("--") else [f"-{letter}" for letter in word[1:]]


def _only_reads(command: str, options: set[str], names: list[str]) -> bool:
    match command:
        case "apply":
            return bool(options & {"--check", "--stat"})
        case "add" | "clean" | "rm" | "worktree" if "-n" in options:
            return True
        case "bisect" | "sparse-checkout":
            return names[:1] in (["log"], ["list"])
    return bool(options & {"--help", "--dry-run"}) or options == {"-h"}


def _shared_part(command: str, options: set[str], names: list[str]) -> Subject | None:
    """Which of the parts that belong to no one branch or checkout a command changes."""
    action = names[0] if names else ""
    match command:
        case "stash":
            return None if action in ("list", "show", "create") and "-m" not in options else Subject.STASH
        case "config":
            words = {*options, action}
            changes = (len(names) > 1 or words & _CONFIG_EDITS) and not words & (_CONFIG_READS | _OTHER_CONFIG_FILE)
        case "remote":
            changes = action in ("add", "remove", "rm", "rename", "set-url")
        case "tag":
            changes = bool(options & {"-d", "--delete", "-f", "--force"})
        case "update-ref":
            changes = action.startswith(("refs/stash", "refs/tags/", "refs/herdsman/"))
        case "reflog" | "worktree":
            changes = action in ("expire", "delete", "drop", "prune")
        case _:
            changes = command == "prune" or (command == "gc" and "--prune" in options)
    return Subject.REPOSITORY if changes else None


def _taken_branches(command: str, options: set[str], names: list[str]) -> list[str]:
    """The branches that a command checks out, so that the next commit would move them."""
    match command:
        case "checkout" | "switch" if options & {"-B", "-C", "--force-create"}:
            return names[:1]
        case "checkout" | "switch" if len(names) == 1 and not options & {"-d", "--detach", "--", "-p", "-b", "-c"}:
            return names
        case "worktree" if names[:1] == ["add"] and not options & {"-d", "--detach", "-b"}:
            return names[1:2] if "-B" in options else names[2:]
        case "rebase" | "symbolic-ref":
            return names[1:]
    return []


def _moved_branches(command: str, options: set[str], names: list[str]) -> list[str]:
    """The branches that a command moves, renames or deletes."""
    match command:
        case "branch" if options & {"-d", "-D", "--delete", "-m", "-M", "--move"}:
            return names
        case "branch" if "-C" in options:
            return names[-1:]
        case "branch" if options & {"-f", "--force"}:
            return names[:1]
        case "update-ref":
            return [name for name in names if name.startswith("refs/heads/")][:1]
        case "fetch" | "pull":
            return [name.partition(":")[2] for name in names[1:] if ":" in name]
        case "push" if names[:1] == ["."]:
            return [name.rpartition(":")[2] for name in names[1:]]
    return []
