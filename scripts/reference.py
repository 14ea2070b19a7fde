"""Writes docs/tools.md and the clients' methods from the hub's declarations. `make reference` runs it."""

import inspect
import json
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict

from pydantic.fields import FieldInfo

from herdsman.hub.declare import Command, Tool
from herdsman.hub.routes import COMMANDS, TOOLS
from herdsman.model.roles import Role
from herdsman.policy.project_config import bundled_policies, combine
from herdsman.policy.requests import Session

ROOT = Path(__file__).parent.parent

_NOTICE = "Written by `make reference` from the tools' declarations. Edit those, and not this file."
_INTRODUCTION = """\
Tools are served over MCP: streamable HTTP with `Authorization: Bearer TOKEN`, or stdio through `herdsman mcp`. Scripts
call the same ones in [code mode](code-mode.md). A session is listed only its own, and each call is authorized again.
"Who" is what the bundled [policies](policies.md) allow.

A result is one JSON object, which always has `hub`, the hub's ID. A field marked `?` may be absent. A failure has
[`error: {code, message}`](command-line.md#errors) instead. Over MCP, any result may also carry new messages as `inbox`.

`files` are paths inside the caller's folder, or refs of evidence that it holds. Each is copied when the call is made,
and reaches the receiver as a ref."""
_DOCSTRING_WIDTH = 106  # what a line has left after its indent and quotes

_SESSIONS = [
    *(
        Session(role=role, attached=attached)
        for role in (Role.CHIEF, Role.MANAGER, Role.LEAD)
        for attached in (False, True)
    ),
    Session(role=Role.LEAD, assigned=True),
    Session(role=Role.AGENT),
    Session(role=Role.AGENT, delegates_to=("*",)),
]
_GROUPS: dict[str, Callable[[Session], bool]] = {  # the widest first
    "every session": lambda session: True,
    "Chief": lambda session: session.role is Role.CHIEF,
    "Manager": lambda session: session.role is Role.MANAGER,
    "Lead": lambda session: session.role is Role.LEAD,
    "Agent": lambda session: session.role is Role.AGENT,
    "attached sessions": lambda session: session.attached,
    "assigned Lead": lambda session: session.assigned,
    "Agent whose definition lists `agents`": lambda session: bool(session.delegates_to),
}


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "docs/tools.md": _page(),
        ROOT / "herdsman/client/tools.py": _tools_module(),
        ROOT / "herdsman/client/commands.py": _commands_module(),
    }


def _page() -> str:
    index = _table(["Tool", "Who"], ([f"[`{tool.name}`](#{tool.name})", _holders(tool)] for tool in TOOLS))
    rows = dict.fromkeys(row for tool in TOOLS for result in tool.results for row in _rows_in(result))
    blocks = [f"<!-- {_NOTICE} -->", "# Tools", _INTRODUCTION, index]
    blocks += (block for tool in TOOLS for block in _section(tool))
    blocks.append("## Shared rows")
    for row in rows:
        blocks += [f"### {row.__name__}", inspect.getdoc(row) or "", _field_table("Field", row)]
    return "\n\n".join(blocks) + "\n"


def _section(tool: Tool) -> Iterator[str]:
    yield from (f"## {tool.name}", _description(tool), f"Who: {_holders(tool)}.")
    if arguments := tool.arguments.model_fields:
        cells = (
            [
                f"`{name}`",
                _cell(field.annotation).removesuffix(" or null"),
                _default_cell(field),
                field.description or "",
            ]
            for name, field in arguments.items()
        )
        yield _table(["Argument", "Type", "Default", "Description"], cells)
    for number, result in enumerate(tool.results):
        yield _field_table("Or returns" if number else "Returns", result)


def _description(tool: Tool) -> str:
    return tool.description + (" In code mode it fails with `model_only`." if tool.model_only else "")


def _holders(tool: Tool) -> str:
    """Say in words which sessions the bundled policies offer a tool."""
    policies = combine(bundled_policies())
    holders = {session for session in _SESSIONS if policies.offers(session, tool.name)}
    names, unnamed = [], set(holders)
    for name, belongs in _GROUPS.items():
        if (group := set(filter(belongs, _SESSIONS))) <= holders and group & unnamed:
            names.append(name)
            unnamed -= group
    if unnamed or not holders:
        raise LookupError(f"No words fit those who have {tool.name}. Add to _SESSIONS or _GROUPS in {__file__}.")
    return ", ".join(names)


def _default_cell(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return "" if (default := _default(field)) is None else f"`{json.dumps(default)}`"


def _field_table(title: str, shape: type) -> str:
    cells = (
        [f"`{name}?`" if get_origin(hint) is NotRequired else f"`{name}`", _cell(hint)]
        for name, hint in get_type_hints(shape, include_extras=True).items()
    )
    return _table([title, "Type"], cells)


def _cell(hint: Any) -> str:
    """Describe a type for a reader of JSON."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated and _is_enum(parts[1]):
        return _cell(parts[1])
    if origin in (Annotated, NotRequired):
        return _cell(parts[0])
    if origin in (Union, UnionType):
        return " or ".join(map(_cell, parts))
    if origin is list:
        return f"list of {_cell(parts[0])}"
    if origin is Literal or _is_enum(hint):
        return ", ".join(f"`{json.dumps(value)}`" for value in parts or hint)
    if is_typeddict(hint):
        return f"[{hint.__name__}](#{hint.__name__.lower()})"
    return {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}[hint]


def _table(heading: list[str], rows: Iterable[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (heading, *rows))
    return "\n".join([head, "|---" * len(heading) + "|", *body])


def _rows_in(hint: Any) -> Iterator[type]:
    """Yield the TypedDicts inside a type, at any depth."""
    for part in get_type_hints(hint).values() if is_typeddict(hint) else get_args(hint):
        if is_typeddict(part):
            yield part
        yield from _rows_in(part)


def _tools_module() -> str:
    names = dict.fromkeys(result.__name__ for tool in TOOLS for result in tool.results)
    lines = [
        f'"""The clients\' methods.\n\n{_NOTICE}\n"""\n',
        '# mypy: disable-error-code="empty-body"',
        "from typing import Literal",
        "from herdsman.client.base import BaseClient",
        "from herdsman.client.remote_method import RemoteMethod",
        "from herdsman.model.api import tools",
        *(f"class {name}(tools.{name}):\n    hub: str" for name in names),
        "class Tools(BaseClient):",
        *(textwrap.indent(_method(tool, _description(tool)), "    ") for tool in TOOLS),
    ]
    return _formatted(lines)


def _commands_module() -> str:
    rows = {row for command in COMMANDS for result in command.results for row in (result, *_rows_in(result))}
    notice = _NOTICE.replace("tools'", "commands'")
    lines = [
        f'"""A method for each of the person\'s commands. A subclass provides `call`.\n\n{notice}\n"""\n',
        '# mypy: disable-error-code="empty-body"',
        "# ruff: noqa: A002",
        "from __future__ import annotations",
        "from typing import TYPE_CHECKING, Literal",
        "from herdsman.client.remote_method import RemoteMethod",
        "if TYPE_CHECKING:  # commands must start at once",
        *(f"    from {row.__module__} import {row.__name__}" for row in rows),  # ruff drops those that are not used
        "class Commands:",
        *(textwrap.indent(_method(command, command.description), "    ") for command in COMMANDS),
    ]
    return _formatted(lines)


def _method(use_case: Tool | Command, description: str) -> str:
    arguments = use_case.arguments.model_fields
    parameters = ["self", "*", *(_parameter(*each) for each in arguments.items())] if arguments else ["self"]
    returns = " | ".join(result.__name__ for result in use_case.results)
    notes = [f"{name}: {field.description}" for name, field in arguments.items() if field.description]
    paragraphs = [description, *([""] if notes else []), *notes]
    docstring = "\n".join(textwrap.fill(each, _DOCSTRING_WIDTH) for each in paragraphs)
    body = textwrap.indent(f'"""{docstring}\n"""' if "\n" in docstring else f'"""{docstring}"""', "    ")
    return f"@RemoteMethod\ndef {use_case.name}({', '.join(parameters)}) -> {returns}:\n{body}"


def _parameter(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"{name}: {_annotation(field.annotation)}"
    if (default := _default(field)) is None:
        return f"{name}: {_annotation(field.annotation).removesuffix(' | None')} | None = None"
    return f"{name}: {_annotation(field.annotation)} = {default!r}"


def _annotation(hint: Any) -> str:
    """Spell an argument's type for a caller in Python."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _annotation(parts[0])
    if origin in (Union, UnionType):
        return " | ".join(map(_annotation, parts))
    if origin in (list, dict):
        return f"{origin.__name__}[{', '.join(map(_annotation, parts))}]"
    if origin is Literal or _is_enum(hint):
        return f"Literal{json.dumps(list(parts or hint))}"
    return {NoneType: "None", Path: "str"}.get(hint) or str(hint.__name__)


def _formatted(lines: list[str]) -> str:
    return _ruff("format", source=_ruff("check", "--fix-only", source="\n".join(lines)))


def _ruff(*command: str, source: str) -> str:
    ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", "herdsman/client/tools.py"]
    return subprocess.run(ruff, input=source, stdout=subprocess.PIPE, cwd=ROOT, text=True, check=True).stdout


def _default(field: FieldInfo) -> object:
    """Return a field's default as JSON has it. None stands for an empty list too."""
    return None if field.default_factory else json.loads(json.dumps(field.default))


def _is_enum(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, StrEnum)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
