"""Reads the files that configure a project: settings, policies and Agent definitions."""

import hashlib
import stat
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import FILE_BYTES, MIB

PROJECT_FOLDER = ".herdsman"
CONFIG_FILE = "config.toml"


@dataclass(frozen=True)
class Source:
    """A file as it was read."""

    path: Path
    content: bytes
    problem: str | None = None  # why it could not be read, and the cure
    is_gone: bool = False  # it was trusted once, and counts as empty

    def text(self) -> str:
        try:
            if not self.problem:
                return self.content.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"{self.path} is not UTF-8 text. Save it as UTF-8.") from error
        raise HerdsmanError(Code.INVALID_ARGUMENT, f"{self.path}: {self.problem}")

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text())
        except tomllib.TOMLDecodeError as error:
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"{self.path} is not valid TOML: {error}.") from error

    @property
    def version(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def read_source(path: Path) -> Source:
    """Read a regular file of up to 1 MiB. Anything else gives a `Source` with a `problem`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            return Source(path, b"", "It is not a regular file. Replace it with one.")
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        return Source(path, b"", f"Cannot read it: {error.strerror}. Mend it or remove it.")
    too_large = len(content) > FILE_BYTES
    return Source(path, content, f"It is over {FILE_BYTES // MIB} MiB. Shorten it." if too_large else None)


def config_in(folder: Path) -> list[Source]:
    path = folder / CONFIG_FILE
    return [read_source(path)] if path.exists() else []


def policies_in(folder: Path) -> list[Source]:
    # Editors keep lock files and backups under names that start with a dot.
    return [read_source(path) for path in sorted((folder / "policies").glob("[!.]*.cedar"))]
