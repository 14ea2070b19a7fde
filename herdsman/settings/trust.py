"""Remembers which version of each project file the person has seen. It is a file, so that `policy` needs no hub."""

import json
from collections.abc import Sequence
from pathlib import Path

from herdsman.model.json_text import object_in
from herdsman.settings.home import Home, write_private
from herdsman.settings.sources import Source, read_source


class Trust:
    def __init__(self, home: Home) -> None:
        self._file, self._copies = home.trust, home.trusted
        versions = object_in(read_source(self._file).content) if self._file.exists() else {}
        self.is_damaged = versions is None
        self._versions: dict[str, str] = versions or {}

    def knows(self, path: Path) -> bool:
        return str(path) in self._versions

    def covers(self, source: Source) -> bool:
        """Whether this very version of a file is trusted."""
        return self._versions.get(str(source.path)) == source.version

    def last_trusted(self, path: Path) -> Source:
        """The last trusted version of a file, which is empty if there never was one."""
        copy = read_source(self._copies / self._versions.get(str(path), ""))
        return Source(path, copy.content)

    def grant(self, sources: Sequence[Source]) -> None:
        self._copies.mkdir(exist_ok=True)
        for source in sources:
            write_private(self._copies / source.version, source.text())
        self._add({str(source.path): source.version for source in sources})

    def carry_over(self, old: Path, new: Path) -> None:
        """Trust the files of a folder that was moved as they were trusted in its old place."""
        moved = (path for path in map(Path, self._versions) if path.is_relative_to(old))
        if versions := {str(new / path.relative_to(old)): self._versions[str(path)] for path in moved}:
            self._add(versions)

    def _add(self, versions: dict[str, str]) -> None:
        self._versions |= versions
        write_private(self._file, json.dumps(self._versions, indent=2))
