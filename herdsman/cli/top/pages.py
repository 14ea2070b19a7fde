"""Fetches the long texts that `Reader` shows."""

from collections.abc import Callable
from importlib import resources
from typing import NamedTuple

from herdsman.cli.render.changes import colour_of, describe_check, remarks_on
from herdsman.cli.render.transcript import body_of, describe_silence, heading_of
from herdsman.cli.top.hub import Hub
from herdsman.model.text import escape_terminal

_END = -1


class Page(NamedTuple):
    title: str
    text: str
    style_of: Callable[[str], str] = lambda _: ""  # a line
    line: int = 0  # to open at


async def diff(hub: Hub, branch: str, project: str | None) -> Page:
    changes = await hub.diff(branch=branch, folder=project)
    text = "\n\n".join(filter(None, (*remarks_on(changes), changes["stat"], changes["diff"])))
    return Page(f"{branch} at {changes['head'][:10]}, for {changes['target']}", text, colour_of)


async def check(hub: Hub, branch: str, project: str | None) -> Page:
    last = await hub.last_check(branch=branch, folder=project)
    return Page(f"The last check of {branch}: {last['state']}", describe_check(last), line=_END)


async def log(hub: Hub, session: str, query: str = "") -> Page:
    """Fetch a transcript, to open at the last line that holds `query`, else at the end."""
    chunk = await hub.transcript(session=session)
    row = chunk["session"]
    text = "\n".join(heading_of(item, row["name"]) + body_of(item) for item in chunk["passages"])
    place = text.rfind(escape_terminal(query.strip("…"))) if query else _END
    line = _END if place == _END else text.count("\n", 0, place)
    return Page(row["name"], text or describe_silence(row), _bold_unless_indented, line)


async def keys() -> Page:
    return Page("Keys", resources.files(__package__).joinpath("keys.txt").read_text("utf-8"), _bold_unless_indented)


def _bold_unless_indented(line: str) -> str:
    return "" if line.startswith(" ") else "bold"
