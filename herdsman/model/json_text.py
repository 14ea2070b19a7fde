"""JSON as other programs send it."""

import json
import re
from contextlib import suppress
from typing import Any

from herdsman.model.text import well_formed

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def well_formed_json(raw: bytes) -> str:
    """Replace bad bytes and lone surrogates, so that nothing further in has to doubt the text."""
    text = raw.decode(errors="replace")
    if _ESCAPED_SURROGATE.search(text):
        with suppress(ValueError, RecursionError):
            return well_formed(json.dumps(json.loads(text), ensure_ascii=False))
    return text


def object_in(text: str | bytes) -> dict[str, Any] | None:
    """Parse a text that is one JSON object. None for any other."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return None
