"""JSON as other programs send it, and its length as a model gets it."""

import json
import re
from contextlib import suppress
from typing import Any

from herdsman.model.fixed_limits import RESULT_JSON_LENGTH, RESULT_LENGTH
from herdsman.model.text import well_formed

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPED_LENGTH = RESULT_JSON_LENGTH - 2000  # the other keys need room too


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


def json_length(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def cut_for_result(text: str) -> str:
    """The beginning of a text that fits on a tool's result. It is shorter if JSON has to escape much of it."""
    text = text[:RESULT_LENGTH]
    while (length := json_length(text)) > _ESCAPED_LENGTH:
        text = text[: len(text) * _ESCAPED_LENGTH // length]
    return text
