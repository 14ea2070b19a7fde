"""Writes the reference of commands from the command line's own grammar. `make reference` runs it."""

from argparse import Action
from collections.abc import Iterator
from pathlib import Path

from herdsman.cli.grammar import Parser
from herdsman.cli.parser import build_parser

PAGE = Path(__file__).parent.parent / "docs/commands.md"

_OPENING = """\
<!-- Written by `make reference` from herdsman/cli/parser.py. Edit that, and not this file. -->

# Commands

Every command also takes `--help` and `--json`. [The command line](command-line.md) has what they share: names, output,
exit statuses and errors."""


def page() -> str:
    sections = build_parser().sections
    index = (f"| {title} | {', '.join(map(_link, _leaves(commands)))} |" for title, commands in sections.items())
    blocks = [_OPENING, "\n".join(["| Section | Commands |", "|---|---|", *index])]
    blocks += (block for commands in sections.values() for command in _leaves(commands) for block in _section(command))
    return "\n\n".join(blocks) + "\n"


def _leaves(commands: dict[str, Parser]) -> list[Parser]:
    return [leaf for command in commands.values() for leaf in list(command.descendants()) or [command]]


def _name(command: Parser) -> str:
    return command.prog.removeprefix("herdsman ")


def _link(command: Parser) -> str:
    return f"[`{_name(command)}`](#{_name(command).replace(' ', '-')})"


def _section(command: Parser) -> Iterator[str]:
    yield from (f"## {_name(command)}", command.summary)
    if arguments := [action for action in command._actions if action.dest not in ("help", "json")]:
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *map(_row, arguments)])
    yield "\n".join(["```sh", *command.examples, "```"])


def _row(action: Action) -> str:
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    if action.option_strings:
        form = f"{', '.join(action.option_strings)} {value}".strip()
    else:
        form = {"?": f"[{value}]", "*": f"[{value}…]"}.get(str(action.nargs), str(value))
    choices = ", ".join(f"`{choice}`" for choice in action.choices or ())
    return f"| `{form}` | {'; '.join(filter(None, (choices, (action.help or '') % vars(action))))} |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
