"""The Textual app, which holds the screens."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from herdsman.cli.top.dashboard import Dashboard
from herdsman.cli.top.hub import Hub
from herdsman.model.text import escape_terminal
from herdsman.settings.home import Home

_WARNING_SECONDS = 15


class Top(App[None]):
    TITLE = "herdsman top"
    CSS_PATH = "top.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, home: Home, warnings: Sequence[str] = ()) -> None:
        super().__init__()
        self._hub, self._warnings = Hub(home), warnings

    def get_default_screen(self) -> Dashboard:
        return Dashboard(self._hub)

    def on_mount(self) -> None:
        for warning in self._warnings:
            self.notify(escape_terminal(warning), severity="warning", markup=False, timeout=_WARNING_SECONDS)
