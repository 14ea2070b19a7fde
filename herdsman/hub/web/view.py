"""What a page has at hand: its address, the person's commands, and the templates."""

import re
from pathlib import PurePath
from typing import Any
from urllib.parse import quote, urlencode

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from starlette.requests import Request

from herdsman.hub.dispatch import Dispatcher
from herdsman.model import figures, text
from herdsman.model.answers import JsonObject
from herdsman.model.api.commands import ProjectRow, Waiting
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.proof_text import split_proof
from herdsman.model.report_text import spent
from herdsman.policy.requests import Person

_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
_CLEANER = nh3.Cleaner(
    tags={"p", "br", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li", "hr", "a"}
    | {"table", "thead", "tbody", "tr", "th", "td"},
    url_schemes={"http", "https"},
    url_relative="deny",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)
_REWORDINGS = {
    ". `herdsman work`": ". A shift",
    "`herdsman work`": "a shift",
    "`herdsman resume`": "you resume it",
    "The person said": "You said",
    "The person gave": "You gave",
}
_HEADING = re.compile(r"<h\d>(.*?)</h\d>", re.DOTALL)


class View:
    def __init__(self, dispatcher: Dispatcher, request: Request) -> None:
        self._dispatcher, self._request = dispatcher, request
        self.device_id: str = request.state.device.id
        self.path = request.url.path.removeprefix("/web/pages")
        self.query = dict(request.query_params)
        self._projects: list[ProjectRow] = []

    def get(self, name: str) -> str | None:
        """A part of the address, from its path or its query."""
        return self._request.path_params.get(name) or self.query.get(name) or None

    async def ask(self, command: str, /, **arguments: object) -> Any:
        """Return a command's result. The caller annotates it with its type from model/api/commands.py."""
        return await self.run(command, arguments)

    async def run(self, command: str, arguments: dict[str, Any]) -> JsonObject:
        answer = await self._dispatcher.run_command(Person(), 0, command, arguments)
        if error := answer.get("error"):
            raise HerdsmanError(Code(error["code"]), error["message"])
        return answer

    async def projects(self) -> list[ProjectRow]:
        self._projects = self._projects or (await self.ask("projects"))["projects"]
        return self._projects

    async def project(self) -> ProjectRow:
        """The project that the address names."""
        for project in await self.projects():
            if project["id"] == self.get("project"):
                return project
        raise HerdsmanError(Code.NOT_FOUND, "There is no such project. Run `herdsman web` in a repository to add it.")

    async def page(self, template: str, *, waiting: Waiting | None = None, **values: object) -> str:
        """Render a whole page, with the navigation and the count of what waits."""
        projects = await self.projects()
        values |= {"projects": projects, "project_ids": {project["root"]: project["id"] for project in projects}}
        return self.render(template, waiting=waiting or await self.ask("waiting"), **values)

    def render(self, template: str, **values: object) -> str:
        return _TEMPLATES.get_template(template).render(path=self.path, **values)

    async def failure(self, error: HerdsmanError) -> str:
        if self.path.startswith(("/dialogs/", "/parts/")):
            return self.render("failed_part.html", message=error.message, is_dialog=self.path.startswith("/dialogs/"))
        return await self.page("failed.html", message=error.message, is_missing=error.code is Code.NOT_FOUND)


def address(*parts: str, **query: object) -> str:
    """Build an address from the parts of its path, and the values of its query that are set."""
    given = urlencode({name: value for name, value in query.items() if value})
    return "/" + "/".join(quote(part, safe="") for part in parts) + (given and f"?{given}")


def _markdown(source: str | None) -> Markup:
    """Render an agent's or the person's Markdown. It can hold no HTML and no image, and its headings are only bold."""
    html = _MARKDOWN.render(text.escape_terminal(source or ""))
    return Markup(_CLEANER.clean(_HEADING.sub(r"<p><strong>\1</strong></p>", html)))


def _with_code(message: str) -> Markup:
    """Show one of the hub's own messages, in which only backticks are markup."""
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(escape(text.escape_terminal(message)))))


def _in_a_browser(message: str) -> Markup:
    """Like `_with_code`, for a message that was worded for the terminal, or for the Manager."""
    for theirs, ours in _REWORDINGS.items():
        message = message.replace(theirs, ours)
    return _with_code(message)


def _marked(line: str, wanted: str) -> Markup:
    """Highlight what was searched for."""
    pieces = re.split(f"({re.escape(wanted)})", text.escape_terminal(line), flags=re.IGNORECASE)
    return Markup().join(Markup("<mark>%s</mark>") % each if index % 2 else each for index, each in enumerate(pieces))


def _shown(value: object) -> object:
    """Spell out the characters that would reorder or hide a text, in all that a template prints."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return text.escape_terminal(value)
    return "" if value is None else value


_TEMPLATES = Environment(
    loader=PackageLoader("herdsman.hub.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["address"] = address
_TEMPLATES.filters |= {
    "markdown": _markdown,
    "with_code": _with_code,
    "in_a_browser": _in_a_browser,
    "marked": _marked,
    "basename": lambda path: PurePath(path).name,
    "plain_output": text.plain_output,
    "one_line": text.one_line,
    "counted": text.counted,
    "duration": figures.duration,
    "fullness": figures.fullness,
    "spent": spent,
    "split_proof": split_proof,
}
