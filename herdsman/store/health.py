"""Looks a store over without changing it, whether or not a hub has it open."""

import sqlite3
from contextlib import closing
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError
from herdsman.store.engine import REVISION, NewerStoreError


class DamagedStoreError(HerdsmanError):
    def __init__(self, path: Path, problem: object) -> None:
        super().__init__(Code.UNAVAILABLE, f"{path} cannot be read whole: {problem}.")


def check_store(path: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as store:
            (verdict,) = store.execute("PRAGMA quick_check(1)").fetchone()
            versioned = store.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone()
            revision = store.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0] if versioned else ""
    except sqlite3.Error as error:
        raise DamagedStoreError(path, error) from error
    if verdict != "ok":
        raise DamagedStoreError(path, verdict)
    if revision > REVISION:
        raise NewerStoreError(path)
