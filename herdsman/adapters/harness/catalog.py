"""What is known of each harness, as data. The entries are in catalog.toml."""

import tomllib
from importlib import resources
from typing import Literal

from pydantic import Field

from herdsman.model.validation import StrictModel


class Entry(StrictModel):
    """The defaults describe any agent that speaks plain ACP."""

    title: str = ""

    # Finding and starting it.
    own_command: str = ""  # what a person who uses it has on PATH, with or without the adapter
    command: tuple[str, ...] = ()
    packages: dict[str, str] = Field(default_factory=dict)  # from npm, each at the version that is tested
    node: tuple[int, ...] = ()  # the oldest Node.js that runs it
    log_in: str = ""  # a command line
    environment: dict[str, str] = Field(default_factory=dict)
    model_variable: str | None = None  # in place of ACP's `model` option
    model_aliases: bool = False  # it knows `sonnet`, `opus` and `haiku`
    mode: str | None = None  # the one in which it asks before it acts
    state: tuple[str, ...] = ()  # where it writes its own files. A folder ends in a slash
    sandboxed: bool = False  # it must be told which folders a commit writes to

    # For `herdsman attach`: the arguments with which its terminal program resumes `{conversation}`, and how to run
    # the copy that came with the adapter, where that is not by `own_command`.
    terminal_arguments: tuple[str, ...] = ()
    bundled_terminal: tuple[str, ...] = ()

    # How its brief reaches it: as ACP's system prompt, or failing that in a prompt; as the instructions of the hub's
    # MCP server; or by its dialect's own means.
    brief: Literal["acp", "mcp", "dialect"] = "acp"

    # How a message reaches it mid-turn: by `_session/steering`, by a prompt that joins the turn, on a tool's result.
    steering: Literal["extension", "second_prompt"] | None = None
    inbox: bool = True

    compaction: Literal["if_listed", "always", "never"] = "if_listed"  # whether it knows `/compact`
    cost_restarts: bool = False  # its running total is of the process, and not of the conversation

    # Regular expressions for the errors that its codes do not tell apart.
    limit_signs: str | None = None
    login_signs: str | None = None
    login_banner: str | None = None  # what it prints where it asks for a login as a terminal program would


CATALOG = {
    name: Entry.model_validate(table)
    for name, table in tomllib.loads(resources.files(__package__).joinpath("catalog.toml").read_text("utf-8")).items()
}
_PLAIN = Entry()


def entry_of(harness: str | None) -> Entry:
    return CATALOG.get(harness or "", _PLAIN)
