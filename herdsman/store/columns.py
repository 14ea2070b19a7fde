"""Column types that SQLAlchemy lacks."""

import re
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Dialect, Integer, Text, TypeDecorator

from herdsman.model.definitions import Definition
from herdsman.model.text import searchable, well_formed


class Serial(TypeDecorator[str]):
    """An ID such as `s7`. The store keeps the number, so IDs sort by age."""

    impl = Integer
    cache_ok = True

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix

    def process_bind_param(self, value: str | None, dialect: Dialect) -> int | None:
        if value is None:
            return None
        # No row has the number 0, so text that is not such an ID finds nothing.
        match = re.fullmatch(rf"{self.prefix}([1-9][0-9]{{0,17}})", value)
        return int(match[1]) if match else 0

    def process_result_value(self, value: int | None, dialect: Dialect) -> str | None:
        return None if value is None else f"{self.prefix}{value}"


class Unicode(TypeDecorator[str]):
    """Text that SQLite cannot refuse, whichever program it came from."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else well_formed(value)


class Searchable(TypeDecorator[str]):
    impl = Unicode
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else searchable(value)


class Folder(TypeDecorator[Path]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Path | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Path | None:
        return None if value is None else Path(value)


class StoredDefinition(TypeDecorator[Definition]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Definition | None, dialect: Dialect) -> dict[str, Any] | None:
        return None if value is None else value.model_dump()

    def process_result_value(self, value: dict[str, Any] | None, dialect: Dialect) -> Definition | None:
        return None if value is None else Definition.model_validate(value)
