"""A long text on a screen of its own: a diff, a check's output, a whole transcript, or the help."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Footer, TextArea

from herdsman.cli.top.pages import Page
from herdsman.model.errors import HerdsmanError
from herdsman.model.text import escape_terminal

_LONGEST_WRAPPED = 300_000  # past this, to wrap it takes seconds


class _Lines(TextArea):
    """A read-only text that draws only what is in view, with a style for each line."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "scroll_down", show=False),
        Binding("k,up", "scroll_up", show=False),
        Binding("space,pagedown", "page_down", show=False),
        Binding("pageup", "page_up", show=False),
        Binding("g,home", "scroll_home", show=False),
        Binding("G,end", "scroll_end", show=False),
    ]

    def __init__(self, text: str, style_of: Callable[[str], str]) -> None:
        self._style_of = style_of
        wraps = len(text) < _LONGEST_WRAPPED
        super().__init__(text, soft_wrap=wraps, read_only=True, show_cursor=False, highlight_cursor_line=False)

    def scroll_to_line(self, line: int) -> None:
        """Scroll to a line. A negative number counts from the end."""
        place = self.wrapped_document.location_to_offset((line % self.document.line_count, 0))
        self.scroll_to(y=place.y - 1, animate=False)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        line.stylize(self._style_of(line.plain))
        return line


class Reader(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "close", priority=True)]

    def __init__(self, fetch: Callable[[], Awaitable[Page]]) -> None:
        super().__init__()
        self._fetch = fetch

    def compose(self) -> ComposeResult:
        yield Footer(compact=True)

    @work
    async def on_mount(self) -> None:
        try:
            page = await self._fetch()
        except HerdsmanError as error:
            page = Page("Nothing to read", error.message)
        # Python would end a line at these too, and what follows could pose as a line of Git's or of ours.
        lines = _Lines(escape_terminal(page.text).replace("\u2028", " ").replace("\u2029", " "), page.style_of)
        lines.border_title = Text(escape_terminal(page.title))
        await self.mount(lines)
        lines.focus()
        self.call_after_refresh(lines.scroll_to_line, page.line)
