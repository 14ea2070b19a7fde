"""Finds out whether a store is damaged, or has been deleted or replaced, without changing it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import one_line
from herdsman.store.engine import REVISION, NewerStoreError
from herdsman.store.reserve import log_of

_PROBLEM_LENGTH = 200


class DamagedStoreError(HerdsmanError):
    def __init__(self, path: Path, problem: object) -> None:
        super().__init__(
            Code.UNAVAILABLE,
            f"The store at {path} is damaged, and was left as it is: {one_line(str(problem), _PROBLEM_LENGTH)}. "
            f"Branches and worktrees are still in Git. Move {path.name}* elsewhere to start with an empty store, or "
            f"put a copy from {path.with_name('backups')} in its place. `herdsman doctor` says how to salvage it.",
        )


def open_read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)


def check_store(path: Path) -> None:
    """Read a whole store, whether or not a hub has it open. Raise if it is damaged, or of a newer version."""
    with closing(open_read_only(path)) as store:
        check_for_damage(store, path, every_page=True)
        versioned = store.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone()
        revision = store.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0] if versioned else ""
    if revision > REVISION:
        raise NewerStoreError(path)


def check_for_damage(store: sqlite3.Connection, path: Path, *, every_page: bool) -> None:
    """Raise `DamagedStoreError` if the schema, or with `every_page` any page, cannot be read."""
    try:
        (verdict,) = store.execute(
            "PRAGMA quick_check(1)" if every_page else "SELECT 'ok' FROM (SELECT count(*) FROM sqlite_master)"
        ).fetchone()
    except sqlite3.Error as error:
        if shows_damage(error):
            raise DamagedStoreError(path, error) from error
        raise
    if verdict != "ok":
        raise DamagedStoreError(path, verdict)


def shows_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


class StoreMovedError(HerdsmanError):
    def __init__(self, path: Path) -> None:
        super().__init__(Code.UNAVAILABLE, f"{path} was deleted or replaced while the hub had it open.")


class _Stamp(NamedTuple):
    inode: int
    size: int
    changed: int


class OpenFiles:
    """Notices what other programs do to the files of an open store. SQLite would go on writing to a deleted one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamps = {file: _stamp_of(file) for file in (path, log_of(path))}

    def note_own_writes(self) -> None:
        for file, known in self._stamps.items():
            if known and (stamp := _stamp_of(file)) and stamp.inode == known.inode:
                self._stamps[file] = stamp

    def check(self, *, suspect: bool = False) -> None:
        """Raise if a file has gone. If another program has written to one, or if `suspect`, look for damage."""
        stamps = {file: _stamp_of(file) for file in self._stamps}
        for file, stamp in stamps.items():
            if not (stamp and (known := self._stamps[file]) and stamp.inode == known.inode):
                raise StoreMovedError(file)
        if stamps != self._stamps or suspect:
            if not self._path.stat().st_size:  # SQLite would take it for a new store, and delete its log
                raise DamagedStoreError(self._path, "the file is empty")
            with closing(open_read_only(self._path)) as store:
                check_for_damage(store, self._path, every_page=True)
            self._stamps = stamps


def _stamp_of(file: Path) -> _Stamp | None:
    try:
        found = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _Stamp(found.st_ino, found.st_size, found.st_mtime_ns)
