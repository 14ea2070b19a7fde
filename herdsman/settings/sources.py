"""The files that configure a project, read afresh for each call so that edits need no restart."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from herdsman.model.errors import Code, HerdsmanError

PROJECT_FOLDER = ".herdsman"
CONFIG_FILE = "config.toml"


@dataclass(frozen=True)
class Source:
    path: Path
    content: bytes
    problem: str | None = None  # why it could not be read

    def text(self) -> str:
        try:
            if not self.problem:
                return self.content.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"{self.path} is not UTF-8 text. Save it as UTF-8.") from error
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"Cannot read {self.path}: {self.problem}.")

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text())
        except tomllib.TOMLDecodeError as error:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"{self.path} is not valid TOML: {error}.") from error

    @property
    def version(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def read_source(path: Path) -> Source:
    try:
        return Source(path, path.read_bytes())
    except OSError as error:
        return Source(path, b"", error.strerror)


def config_in(folder: Path) -> list[Source]:
    path = folder / CONFIG_FILE
    return [read_source(path)] if path.exists() else []


def policies_in(folder: Path) -> list[Source]:
    # Editors keep lock files and backups under names that start with a dot.
    return [read_source(path) for path in sorted((folder / "policies").glob("[!.]*.cedar"))]
