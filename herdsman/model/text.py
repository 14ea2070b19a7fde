"""Text from people, models and programs."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
# Control characters but for tab and the ends of lines, and those that reorder what is shown.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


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


def tail(text: str, length: int) -> str:
    return text if len(text) <= length else "…" + text[-length:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def version_in(text: str) -> tuple[int, ...]:
    """The numbers in what a program prints as its version, to compare."""
    return tuple(map(int, re.findall("[0-9]+", text)))
