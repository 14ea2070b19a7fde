"""Turns settings files into `Settings`, or says which file and key are wrong."""

import functools
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import dotted, overlay, reason, suggestion
from herdsman.settings.schema import Settings
from herdsman.settings.sources import Source

Table = dict[str, Any]


@functools.lru_cache(maxsize=64)
def parse_settings(*sources: Source) -> Settings:
    """Parse settings files. Later ones override earlier ones, key by key."""
    try:
        return Settings.model_validate(functools.reduce(overlay, map(_checked_table, sources), Table()))
    except ValidationError as error:
        files, problems = " and ".join(str(source.path) for source in sources), map(_describe, error.errors())
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"{files}, taken together: {' '.join(problems)}") from error


def _checked_table(source: Source) -> Table:
    table = source.toml()
    try:
        Settings.model_validate(table, strict=True)
    except ValidationError as error:
        problems = " ".join(map(_describe, error.errors()))
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"{source.path}: {problems}") from error
    return table


def _describe(problem: ErrorDetails) -> str:
    if problem["type"] == "model_type":
        return f"`{dotted(problem)}` should be a table, as in [{dotted(problem)}]."
    if isinstance(problem["input"], dict) and problem["type"] == "value_error":  # not shown: it may hold a key
        return f"[{dotted(problem)}] {reason(problem)}."
    if problem["type"] != "extra_forbidden":
        return f"`{dotted(problem)}` is {problem['input']!r}, but {reason(problem)}."
    *tables, key = map(str, problem["loc"])
    return f"`{dotted(problem)}` is not a setting. {_hint(tables, key)}"


def _hint(tables: list[str], key: str) -> str:
    schema = Settings.model_json_schema()

    def keys_of(node: Table) -> Table:
        return schema["$defs"][node["$ref"].rpartition("/")[2]]["properties"] if "$ref" in node else {}

    # In TOML a key belongs to whichever table stands above it, which is easy to miss.
    if tables and key in schema["properties"]:
        return f"Move `{key}` to the top of the file, above the first [table]."
    if homes := [name for name, node in schema["properties"].items() if key in keys_of(node)]:
        return f"Move `{key}` under [{homes[0]}]."

    known, node = schema["properties"], Table()
    for table in tables:
        node = known.get(table) or node["additionalProperties"]
        known = keys_of(node)
    return suggestion(key, known)
