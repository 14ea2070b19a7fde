import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from herdsman.settings.home import bundled
from herdsman.store.engine import REVISION, open_engine
from herdsman.store.tables import OUTPUT_INDEX, Row
from tests.rig.waiting import refused
from tests.store.migrating import assert_migration_keeps_everything


def schema_of(path):
    """Each table's and index's own SQL, which shows the conditions and checks that Alembic's comparison skips."""
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name != 'alembic_version'")
        return {name: sorted(re.split(r",\s+|\s*\n\s*", sql.replace(f'"{name}"', name))) for name, sql in rows}


@pytest.fixture(scope="module")
def store_0009(tmp_path_factory):
    with mock.patch("herdsman.store.engine.REVISION", "0009"):
        open_engine(path := tmp_path_factory.mktemp("old") / "old.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(Path(__file__).with_name("rows_0001.sql").read_text())
    return path


def test_the_migrations_build_exactly_the_declared_tables(tmp_path):
    open_engine(tmp_path / "migrated.db")
    Row.metadata.create_all(create_engine(f"sqlite:///{tmp_path}/declared.db"))
    migrated = schema_of(tmp_path / "migrated.db")
    declarable = {name: sql for name, sql in migrated.items() if not name.startswith(OUTPUT_INDEX.name)}
    assert declarable == schema_of(tmp_path / "declared.db")


def test_a_filled_store_of_the_first_format_keeps_every_row_and_reuses_no_id(tmp_path):
    path = tmp_path / "old.db"
    with mock.patch("herdsman.store.engine.REVISION", "0001"):
        open_engine(path)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(Path(__file__).with_name("rows_0001.sql").read_text())
        database.execute("UPDATE sqlite_sequence SET seq = seq + 5")  # as if the newest rows had been deleted

    assert_migration_keeps_everything(path)
    with closing(sqlite3.connect(path)) as database:
        ((entry, text),) = database.execute("SELECT id, text FROM transcript_entries")
        assert database.execute("SELECT rowid FROM output_index(?)", [f'"{text}"']).fetchall() == [(entry,)]


def test_ports_that_were_allotted_before_there_were_machines_are_the_hubs(tmp_path):
    with mock.patch("herdsman.store.engine.REVISION", "0008"):
        open_engine(path := tmp_path / "old.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO port_ranges (first, folder, created) VALUES (20010, '/a é', 1.5)")
    open_engine(path)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT * FROM port_ranges").fetchall() == [("", 20010, "/a é", 1.5)]


@pytest.mark.parametrize(
    ("stored", "state", "purpose"),
    [
        ("launched = 0", "none", None),
        ("attached = 1, launched = 0, token_hash = 'a'", "none", None),
        ("launched = 0, queued_since = 1.5", "queued", None),
        ("launched = 0, awaited_slot = 'waits for a slot'", "queued", None),
        ("launched = 1, token_hash = 'a'", "running", None),
        ("launched = 1, role = 'agent', owner_id = 1", "stopping", None),
        ("launched = 1, role = 'agent'", "stopping", "reviewer"),
    ],
)
def test_a_sessions_process_state_and_purpose_follow_from_what_was_stored(store_0009, tmp_path, stored, state, purpose):
    shutil.copy(store_0009, path := tmp_path / "old.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"UPDATE sessions SET {stored} WHERE id = 2")
    open_engine(path)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT process_state, purpose FROM sessions WHERE id = 2").fetchone() == (
            state,
            purpose,
        )


def test_the_hub_knows_the_newest_migration():
    assert ScriptDirectory(bundled("migrations")).get_current_head() == REVISION


@pytest.mark.slow
def test_a_store_from_a_newer_version_is_refused_and_left_alone(cold_herd):
    open_engine(cold_herd.home.database)
    with closing(sqlite3.connect(cold_herd.home.database)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = cold_herd.home.database.read_bytes()
    with refused("unavailable", "newer Herdsman"):
        cold_herd.cli("status")
    assert cold_herd.home.database.read_bytes() == before


@pytest.mark.parametrize("folder", ["100% sure?", "café #1"])
def test_a_store_opens_under_any_folder_name(tmp_path, folder):
    (tmp_path / folder).mkdir()
    open_engine(tmp_path / folder / "store.db")
    assert "sessions" in schema_of(tmp_path / folder / "store.db")
