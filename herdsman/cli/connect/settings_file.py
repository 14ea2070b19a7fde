"""Reads and atomically rewrites one of the person's settings files, keeping its BOM, line ends and mode."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from herdsman.cli.connect import json_syntax, toml_syntax
from herdsman.cli.connect.syntax import Syntax
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import write_private

_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    content: str  # exactly as read, or empty if there was no file

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            file = cls(path, _bytes_in(path).decode())
            file.syntax.parse(file.text)
        except (ValueError, RecursionError) as error:
            message = f"{path} does not parse: {error}. Nothing changed. Correct it, and try again."
            raise HerdsmanError(Code.INVALID_ARGUMENT, message) from error
        return file

    @property
    def syntax(self) -> Syntax:
        return toml_syntax if self.path.suffix == ".toml" else json_syntax

    @property
    def text(self) -> str:
        """The content without a BOM, and with LF line ends."""
        return self.content.removeprefix(_BOM).replace(self._newline, "\n")

    @property
    def _newline(self) -> str:
        return "\r\n" if 0 < self.content.count("\r\n") == self.content.count("\n") else "\n"

    def check_writable(self) -> None:
        if _bytes_in(self.path) != self.content.encode():
            message = f"{self.path} has changed since it was read, so nothing was written. Run this again."
            raise HerdsmanError(Code.STALE, message)
        if self.path.exists() and not os.access(self.path, os.W_OK):
            message = f"{self.path} is read-only, so nothing was written. Allow writing, or make the change yourself."
            raise HerdsmanError(Code.DENIED, message)

    def write(self, text: str) -> None:
        target = self.path.resolve()  # write through a symlink, which may point into the person's dotfiles
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        bom = _BOM if self.content.startswith(_BOM) else ""
        with tempfile.TemporaryDirectory(dir=target.parent) as private:
            draft = Path(private, target.name)
            write_private(draft, bom + text.replace("\n", self._newline))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_all(texts: Mapping[SettingsFile, str]) -> None:
    """Check every file before writing any, so that a refusal leaves all of them unchanged."""
    for file in texts:
        file.check_writable()
    for file, text in texts.items():
        file.write(text)


def _bytes_in(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
