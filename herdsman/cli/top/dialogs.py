"""Questions to the person. Each keeps to what it was opened for, whatever changes below it."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.events import Paste
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from herdsman.model.errors import HerdsmanError
from herdsman.model.text import escape_terminal


class Confirm(ModalScreen[bool | None]):
    """Asks for a yes. It takes a capital Y, so that a stray word such as "okay" cannot open and answer it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("Y", "dismiss(True)", priority=True),
        Binding("y", "app.notify('For yes, press a capital Y.')", priority=True),
        Binding("n,q,escape", "dismiss", priority=True),
    ]

    def __init__(self, question: str, details: str) -> None:
        super().__init__()
        self._question, self._details = question, details

    def compose(self) -> ComposeResult:
        with _frame(self._question, "shift+Y yes · n no"):
            yield VerticalScroll(Static(Text(escape_terminal(self._details))))


class Prompt(ModalScreen[str | None]):
    """Asks for a line of text. The result is None if the person backs out."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", priority=True)]

    def __init__(self, question: str, details: str = "", draft: str = "") -> None:
        super().__init__()
        self._question, self._details, self._draft = question, details, draft

    def compose(self) -> ComposeResult:
        with _frame(self._question, "enter sends · esc cancels"):
            if self._details:
                yield VerticalScroll(Static(Text(escape_terminal(self._details))))
            yield _OneLineInput(self._draft, select_on_focus=False)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if self.is_active:  # Enter may come twice
            self.dismiss(submitted.value.strip())


class _OneLineInput(Input):
    def on_paste(self, paste: Paste) -> None:
        """Join the pasted lines, of which an `Input` would keep only the first."""
        paste.text = " ".join(paste.text.splitlines())


def show_error(app: App[None], error: HerdsmanError) -> None:
    app.notify(escape_terminal(error.message), severity="error", markup=False)


def _frame(title: str, keys: str) -> Vertical:
    frame = Vertical(classes="dialog")
    frame.border_title, frame.border_subtitle = Text(escape_terminal(title)), keys
    return frame
