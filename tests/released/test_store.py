import json
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress

from herdsman.store.engine import open_engine
from tests.released.programs import User
from tests.released.stores import answers_of, columns_of, restore, tables_of
from tests.rig.waiting import PATIENCE, until

# The columns that migrations have moved, as `(old table, new table): [column, ...]`.
# The new table's primary key holds that of the old table's row.
MOVED = {}


def values_in(store, table, column):
    """Return a column's values by their row's primary key."""
    keys = store.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])
    names = ", ".join(f"{table}.{name}" for name in (*(key for (key,) in keys), column))
    return {tuple(key): value for *key, value in store.execute(f"SELECT {names} FROM {table}")}


def differences(released, current, path=""):
    """Yield each place where `current` lacks a released key or value. More keys, and more rows at the end, may come."""
    if isinstance(released, list) and isinstance(current, list) and released:
        released, current = dict(enumerate(released)), dict(enumerate(current))
    if isinstance(released, dict) and isinstance(current, dict):
        for key, value in released.items():
            if key in current:
                yield from differences(value, current[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif released != current:
        yield f"{path} was {released!r}, and is {current!r}"


def test_migrating_a_released_store_keeps_every_value_and_reuses_no_id(release, tmp_path):
    path = restore(release, User(tmp_path))
    with closing(sqlite3.connect(path)) as store:
        tables = set(tables_of(store)) - {"alembic_version"}
        released = {
            (table, name): values_in(store, table, name) for table in tables for name in columns_of(store, table)
        }
        counters = set(store.execute("SELECT * FROM sqlite_sequence"))
    assert all(released.values())

    open_engine(path)
    new_table = {(old, name): new for (old, new), names in MOVED.items() for name in names}
    with closing(sqlite3.connect(path)) as store:
        for (table, name), values in released.items():
            assert values_in(store, new_table.get((table, name), table), name) == values, f"{table}.{name}"
        assert counters <= set(store.execute("SELECT * FROM sqlite_sequence"))
        assert store.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_hub_on_a_released_store_answers_and_searches_as_the_release_did(release, tmp_path):
    released = defaultdict(list)
    for name, row in map(json.loads, (release / "answers.jsonl").read_text().splitlines()):
        released[name].append(row)

    def lost():
        return list(differences(released, answers_of(user)))

    restore(release, user := User(tmp_path.resolve()), paused=True)
    with user.hub():
        user.post("/api/events", {"since": len(released["events.events"]), "timeout": PATIENCE})  # the workers run
        with suppress(AssertionError):  # they must first settle what was under way
            until(lambda: not lost())
        assert lost() == []
    log = map(json.loads, (user.home / "hub.log").read_text().splitlines())
    assert [entry for entry in log if entry["level"] == "error"] == []
