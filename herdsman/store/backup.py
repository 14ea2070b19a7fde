"""Copies the store before a migration changes it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError


def back_up(store: Path, revision: str) -> None:
    """Copy the store into `backups/`. This goes through SQLite, as after a crash the file lacks what its log holds."""
    backup = store.parent / "backups" / f"{store.stem}-{revision}.db"
    draft = backup.with_suffix(".draft")
    try:
        backup.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(backup)
    except (OSError, sqlite3.Error) as error:
        with suppress(OSError):
            draft.unlink()
        cause = f"{store} needs a migration, and was left as it is: its backup to {backup} failed ({error})."
        raise HerdsmanError(Code.UNAVAILABLE, f"{cause} Make room there, then try again.") from error
