import re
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


def schema_of(path):
    """Each table's and index's own SQL, which shows the conditions and checks that Alembic's comparison skips."""
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name != 'alembic_version'")
        return {name: sorted(re.split(r",\s+|\s*\n\s*", sql)) for name, sql in rows}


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
        tables = Row.metadata.tables.keys() & schema_of(path).keys()
        before = {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
        counters = sorted(database.execute("SELECT * FROM sqlite_sequence"))
    assert all(before.values())

    open_engine(path)
    with closing(sqlite3.connect(path)) as database:
        for table, rows in before.items():
            assert [row[: len(rows[0])] for row in database.execute(f"SELECT * FROM {table}")] == rows
        assert sorted(database.execute("SELECT * FROM sqlite_sequence")) == counters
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


def test_the_hub_knows_the_newest_migration():
    assert ScriptDirectory(bundled("migrations")).get_current_head() == REVISION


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
