"""Finds a session by its name, or by what it said and ran."""

from typing import ClassVar, NamedTuple

import anyio
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from herdsman.cli.top.dialogs import show_error
from herdsman.cli.top.hub import Hub
from herdsman.cli.top.listing import cell
from herdsman.cli.top.state import HubState
from herdsman.model.errors import HerdsmanError

_TYPING_SECONDS = 0.2
_MOST_LINES = 100


class Hit(NamedTuple):
    session: str
    name: str
    line: str = ""  # of its transcript


class Search(ModalScreen[Hit | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", priority=True),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
    ]

    def __init__(self, hub: Hub, state: HubState) -> None:
        super().__init__()
        self._hub, self._state = hub, state
        self._hits: list[Hit] = []
        self._options = OptionList()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="search") as frame:
            frame.border_title, frame.border_subtitle = "Search names and output", "enter opens · esc cancels"
            yield Input()
            yield self._options

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_input_changed(self, changed: Input.Changed) -> None:
        query, self._hits = changed.value.strip(), []
        self._options.clear_options()
        rows = self._state.sessions.values() if query else ()
        named = (row for row in rows if query.casefold() in f"{row['name']} {row['branch'] or ''}".casefold())
        self._add([Hit(row["session"], row["name"]) for row in sorted(named, key=lambda row: row["name"] != query)])
        self._search_output(query)

    def on_input_submitted(self) -> None:
        self._options.action_select()

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        if self.is_active:  # Enter may come twice
            self.dismiss(self._hits[selected.option_index])

    def action_move(self, step: int) -> None:
        if self._hits:
            self._options.highlighted = ((self._options.highlighted or 0) + step) % len(self._hits)

    @work(exclusive=True)
    async def _search_output(self, query: str) -> None:
        await anyio.sleep(_TYPING_SECONDS)
        try:
            matches = (await self._hub.grep(text=query, limit=_MOST_LINES))["matches"] if query else []
        except HerdsmanError as error:
            show_error(self.app, error)
        else:
            self._add([Hit(row["session"], row["name"], line) for row in matches for line in row["lines"][::-1]])

    def _add(self, hits: list[Hit]) -> None:
        self._hits += hits
        self._options.add_options(Text(" ").join([cell(hit.name, "bold"), cell(hit.line)]) for hit in hits)
        if self._hits and self._options.highlighted is None:
            self._options.highlighted = 0
