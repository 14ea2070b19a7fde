"""Turns the patch of one whole file into the rows of a highlighted diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Literal

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from herdsman.model.text import escape_terminal

_CONTEXT_LINES = 3
_LINES_A_PART = 1000  # a browser takes over a second to lay out 5,000
_LOOKAHEAD_LINES = 200  # some lexers know a comment only by its end
# A lexer's regular expressions hold up the whole hub while they run.
_MOST_HIGHLIGHTED = 500_000  # characters
_LONGEST_HIGHLIGHTED_LINE = 1000
_KINDS: dict[str, "Kind"] = {" ": "same", "+": "added", "-": "removed"}
_NOTEWORTHY = ("new file mode", "deleted file mode", "old mode", "new mode", "\\ No newline")

Kind = Literal["same", "added", "removed"]


@dataclass
class Line:
    kind: Kind
    old: int | None  # its numbers
    new: int | None
    text: str
    html: str = ""


@dataclass(frozen=True)
class FileDiff:
    hunks: list[list[Line]]
    remarks: list[str]  # what Git says beside the lines
    is_folded: bool
    has_two_sides: bool
    next_start: int | None  # if there are more lines than one part has


def read_diff(patch: str, path: str, *, whole: bool = False, start: int = 0) -> FileDiff:
    """Read a patch that has all of a file as context, which a lexer needs. Fold what is far from a change."""
    rows = [escape_terminal(row.removesuffix("\r")) for row in patch.split("\n")]
    lines = list(_lines(rows))
    changed = (index for index, line in enumerate(lines) if line.kind != "same")
    near = {index + offset for index in changed for offset in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    shown = [index for index in range(len(lines)) if whole or index in near]
    part = set(shown[start : (end := start + _LINES_A_PART)])
    needed = lines[: max(part, default=0) + _LOOKAHEAD_LINES]
    for side in ([each for each in needed if each.old], [each for each in needed if each.new]):
        _highlight(side, path)
    runs = groupby(enumerate(lines), lambda pair: pair[0] in part)
    remarks = (row.removeprefix("\\ ") for row in rows if row.startswith(_NOTEWORTHY) and row != "new file mode 100644")
    return FileDiff(
        hunks=[[line for _, line in run] for is_shown, run in runs if is_shown],
        remarks=list(dict.fromkeys(remarks)),
        is_folded=len(shown) < len(lines),
        has_two_sides=any(line.old for line in lines),
        next_start=end if end < len(shown) else None,
    )


def side_by_side(hunk: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """Pair each removed line with the added one that takes its place."""
    for _, run in groupby(hunk, lambda line: line.kind == "same"):
        lines = list(run)
        yield from zip_longest([each for each in lines if each.old], [each for each in lines if each.new])


def _lines(rows: list[str]) -> Iterator[Line]:
    old = new = 0
    in_hunk = False
    for row in rows:
        if row.startswith(("@@", "diff ")):  # a file that has become a link has two headers
            in_hunk = row.startswith("@@")
        elif in_hunk and (kind := _KINDS.get(row[:1] or " ")):
            old, new = old + (kind != "added"), new + (kind != "removed")
            yield Line(kind, None if kind == "added" else old, None if kind == "removed" else new, row[1:])


def _highlight(lines: list[Line], path: str) -> None:
    source = "".join(f"{line.text}\n" for line in lines)
    is_small = len(source) <= _MOST_HIGHLIGHTED and all(len(line.text) <= _LONGEST_HIGHLIGHTED_LINE for line in lines)
    lexer = (is_small and find_lexer_class_for_filename(path)) or TextLexer
    marked = highlight(source, lexer(stripnl=False), HtmlFormatter(nowrap=True)).split("\n")
    for line, html in zip(lines, marked, strict=False):
        line.html = Markup(html)
