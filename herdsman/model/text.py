"""Text from people, models and programs."""

import re
import textwrap

_SURROGATE = re.compile("[\ud800-\udfff]")
# Control characters but for tab and the ends of lines, and those that reorder what is shown.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
# ECMA-48's sequences. rich's decoder leaves a title or a link that ends in BEL, as most do.
_ESCAPE = re.compile(
    r"""\x1b (?:
        \[ [0-?]* [ -/]* [@-~]                         # a colour, or a move of the cursor
        | [\]PX^_] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )  # a title, a link, or another string
        | [ -/]* [0-~]
    )""",
    re.VERBOSE,
)
_LINE_RESTART = re.compile(r"\x1b\[[01]?G")  # which some progress bars use for a carriage return
_OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Excerpt:
    """Keeps the beginning and the end of a text that comes in pieces, and says how much it has left out."""

    def __init__(self, length: int) -> None:
        self._half = length // 2
        self._head = self._tail = ""
        self._left_out = 0

    def add(self, text: str) -> None:
        room = self._half - len(self._head)
        self._head += text[:room]
        rest = self._tail + text[room:]
        self._tail = rest[-self._half :]
        self._left_out += len(rest) - len(self._tail)

    def __str__(self) -> str:
        gap = f"\n[{self._left_out} characters left out]\n" if self._left_out else ""
        return self._head + gap + self._tail


def excerpt(text: str, length: int) -> str:
    """The beginning and the end of a text that is longer than `length`."""
    (kept := Excerpt(length)).add(text)
    return str(kept)


def plain_output(output: str) -> str:
    """What a command printed, without terminal escapes, and with only the last state of each progress bar."""
    text = _ESCAPE.sub("", _LINE_RESTART.sub("\r", output))
    return _CONTROL.sub("", _OVERWRITTEN.sub("", text))


def escape_terminal(text: str) -> str:
    """Spell out whatever could steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can spell but UTF-8, and so SQLite and MCP, cannot."""
    return _SURROGATE.sub("\ufffd", text)


def searchable(text: str) -> str:
    """Replace NUL, at which SQLite's full-text index stops reading."""
    return text.replace("\0", "\ufffd")


def truncate(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def quoted(text: str) -> str:
    """Quote a text, so that no line of it can pass for an envelope's."""
    return textwrap.indent(text, "> ", lambda line: True)


def tail(text: str, length: int) -> str:
    return text if len(text) <= length else "…" + text[-length:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def version_in(text: str) -> tuple[int, ...]:
    """The numbers in what a program prints as its version, to compare."""
    return tuple(map(int, re.findall("[0-9]+", text)))
