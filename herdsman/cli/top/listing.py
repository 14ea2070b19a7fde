"""A table whose rows change under the cursor."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.coordinate import Coordinate
from textual.widgets import DataTable

from herdsman.cli.top.state import Selection
from herdsman.model.text import escape_terminal, one_line

_LONGEST_CELL = 300
_NARROWEST_COLUMN = 8


class Row(NamedTuple):
    selection: Selection
    cells: Sequence[Text]


def cell(text: str, style: str = "") -> Text:
    return Text(escape_terminal(one_line(text, _LONGEST_CELL)), style, no_wrap=True, overflow="ellipsis")


class Listing(DataTable[Text]):
    """A table whose cursor stays on its row wherever that moves. The last column takes the width that is left."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, show=False, priority=True)  # in order with the screen's own
        for keys, action in (
            ("j,down", "cursor_down"),
            ("k,up", "cursor_up"),
            ("g,home", "scroll_top"),
            ("G,end", "scroll_bottom"),
        )
    ]

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__(
            id=name,
            show_header=any(headings),
            cursor_type="row",
            cell_padding=0,
            cursor_foreground_priority="renderable",
        )
        self._headings = headings
        self._listed: Mapping[str, Row] = {}
        self._widths: list[int] = []

    @property
    def selection(self) -> Selection | None:
        return self._listed[key].selection if (key := self._key_at_cursor) else None

    def show(self, rows: Mapping[str, Row]) -> None:
        widths, earlier = self._fit(rows), self._listed
        if widths != self._widths or list(rows) != list(earlier):
            self._rebuild(rows, widths)
            return
        self._listed = rows
        for number, (key, row) in enumerate(rows.items()):
            for column, (old, new) in enumerate(zip(earlier[key].cells, row.cells, strict=True)):
                if (old, old.style) != (new, new.style):
                    self.update_cell_at(Coordinate(number, column), new)

    def go_to(self, key: str) -> bool:
        if key in self._listed:
            self.move_cursor(row=self.get_row_index(key))
        return key in self._listed

    def deactivate(self) -> None:
        """Hide the cursor and stay at the top, until the list is next used."""
        self.show_cursor = False
        self.move_cursor(row=0)
        self.scroll_home(animate=False)

    def on_resize(self) -> None:
        self.show(self._listed)

    @property
    def _key_at_cursor(self) -> str | None:
        return list(self._listed)[self.cursor_row] if self.cursor_row < len(self._listed) else None

    def _fit(self, rows: Mapping[str, Row]) -> list[int]:
        room = self.size.width - 1  # the scrollbar
        widths = []
        for column, heading in enumerate(self._headings[:-1]):
            widest = max((row.cells[column].cell_len for row in rows.values()), default=0)
            widths.append(min(max(widest, len(heading)), max(room // 3, _NARROWEST_COLUMN)) + 1)
        return [*widths, max(room - sum(widths), 1)]

    def _rebuild(self, rows: Mapping[str, Row], widths: list[int]) -> None:
        key, place, offset = self._key_at_cursor, self.cursor_row, self.scroll_y
        self._listed, self._widths = rows, widths
        self.clear(columns=True)
        for heading, width in zip(self._headings, widths, strict=True):
            self.add_column(heading, width=width)
        for each, row in rows.items():
            self.add_row(*row.cells, key=each)
        self.scroll_y = offset
        self.move_cursor(row=self.get_row_index(key) if self.show_cursor and key and key in rows else place)
