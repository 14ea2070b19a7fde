"""Text from people, models and programs."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can spell but UTF-8, and so SQLite and MCP, cannot."""
    return _SURROGATE.sub("\ufffd", text)


def searchable(text: str) -> str:
    """Replace NUL, at which SQLite's full-text index stops reading."""
    return text.replace("\0", "\ufffd")


def beginning(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def ending(text: str, length: int) -> str:
    return text if len(text) <= length else "…" + text[-length:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def version_in(text: str) -> tuple[int, ...]:
    """The numbers in what a program prints as its version, to compare."""
    return tuple(map(int, re.findall("[0-9]+", text)))
