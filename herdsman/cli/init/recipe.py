"""How one kind of project is tested."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Its commands are trusted unread. So a repository's text chooses among them, and is never a part of one."""

    title: str
    program: str  # that it needs on PATH
    check: str
    setup: tuple[str, ...] = ()
    # Both as lines of a .gitignore.
    installs: tuple[str, ...] = ()  # folders that `setup` makes, which can be made to ignore themselves
    litter: tuple[str, ...] = ()  # what else a test run leaves, which only the person can have ignored
