"""Copies the store: before a migration changes it, or after its file was deleted under the hub."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError


def backup_path(store: Path, label: str) -> Path:
    return store.parent / "backups" / f"{store.stem}-{label}.db"


def back_up(store: Path, revision: str) -> None:
    backup = backup_path(store, revision)
    try:
        with closing(sqlite3.connect(store)) as source:
            copy_store(source, backup)
    except (OSError, sqlite3.Error) as error:
        cause = f"{store} needs a migration, and was left as it is: its backup to {backup} failed ({error})."
        raise HerdsmanError(Code.UNAVAILABLE, f"{cause} Make room there, then try again.") from error


def copy_store(source: sqlite3.Connection, backup: Path) -> None:
    """Copy a store whole, or not at all. This goes through SQLite, as the file lacks what its log holds."""
    draft = backup.with_suffix(".draft")
    try:
        backup.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(backup)
    finally:
        with suppress(OSError):
            draft.unlink()
