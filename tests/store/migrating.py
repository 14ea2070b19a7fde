"""Checks that migrating a filled store loses nothing."""

import sqlite3
from contextlib import closing

from herdsman.store.engine import open_engine

_RETRIES = ("failures", "not_before", "crashes", "lost_machines", "give_ups", "failed_fallbacks")
_USAGE = ("context_used", "context_size", "tokens", "usd", "usd_estimated", "usd_reported", "usd_at_budget")

# Where migrations have put a column, as `(old table, old column): (new table, SQL for the old value)`.
# The new table's primary key holds that of the old table's row.
MOVED = {
    ("sessions", "rate_limit"): ("sessions", "awaited_account"),
    ("sessions", "launched"): ("sessions", "process_state IN ('running', 'stopping')"),
    ("sessions", "conversation"): ("conversations", "id"),
    ("sessions", "conversation_harness"): ("conversations", "harness"),
    **{("sessions", name): ("conversations", name) for name in ("resumable", "needs_recap")},
    **{("sessions", name): ("retries", name) for name in _RETRIES},
    **{("sessions", name): ("usage", name) for name in _USAGE},
}


def assert_migration_keeps_everything(path):
    """Migrate a store that has rows in every table. Each value must still be there, and no ID may be given again."""
    with closing(sqlite3.connect(path)) as store:
        columns = [(table, column) for table in tables_of(store) for column in columns_of(store, table)]
        before = {place: _values_in(store, *place) for place in columns if place[0] != "alembic_version"}
        counters = set(store.execute("SELECT * FROM sqlite_sequence"))
    assert all(before.values())

    open_engine(path)
    with closing(sqlite3.connect(path)) as store:
        for place, values in before.items():
            assert _values_in(store, *MOVED.get(place, place)) == values, place
        assert counters <= set(store.execute("SELECT * FROM sqlite_sequence"))
        assert store.execute("PRAGMA foreign_key_check").fetchall() == []


def tables_of(store):
    listed = store.execute("PRAGMA table_list")
    return sorted(name for _, name, kind, *_ in listed if kind == "table" and not name.startswith("sqlite_"))


def columns_of(store, table):
    return [name for (name,) in store.execute("SELECT name FROM pragma_table_info(?)", [table])]


def _values_in(store, table, column):
    """Return a column's values by their row's primary key."""
    keys = store.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])
    names = ", ".join(f"{table}.{name}" for name in (*(key for (key,) in keys), column))
    return {tuple(key): value for *key, value in store.execute(f"SELECT {names} FROM {table}")}
