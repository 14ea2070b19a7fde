"""Dumps a hub's store as SQL, restores it, and asks a hub what the restored store holds."""

import json
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.released import story
from tests.released.programs import RECORDED_ROOT, User
from tests.rig.herd import Herd
from tests.store.migrating import columns_of, tables_of

# Each route with its arguments, as the command of that name calls it.
QUESTIONS = {
    "status": {"all": True},
    "messages": {"limit": 1000},
    "approvals": {},
    "events": {},
    "grep": {"text": "CART"},
    "stats": {},
}

_LONG_AGO = datetime(2025, 1, 1, tzinfo=UTC)  # every wait in the store is over, whenever a test opens it
_SETTLE_SECONDS = 10


def dump(path):
    """Return SQL that rebuilds the store. The store's own triggers rebuild the search index."""
    with closing(sqlite3.connect(path)) as store:
        store.execute("BEGIN")
        internal = {name for _, name, kind, *_ in store.execute("PRAGMA table_list") if kind == "shadow"}
        schema = store.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        statements = [sql for name, sql in schema if name not in (*internal, "sqlite_sequence")]
        for table in (*tables_of(store), "sqlite_sequence"):
            statements += ["DELETE FROM sqlite_sequence"] * (table == "sqlite_sequence")
            values = " || ',' || ".join(f'quote("{column}")' for column in columns_of(store, table))
            statements += [
                f"INSERT INTO {table} VALUES({row})" for (row,) in store.execute(f"SELECT {values} FROM {table}")
            ]
    return "".join(f"{statement};\n" for statement in ("BEGIN", *statements, "COMMIT"))


def restore(release, user, *, paused=False):
    """Give the user the release's store. A hub starts no session of one that is `paused`."""
    user.home.mkdir()
    with closing(sqlite3.connect(path := user.home / "herdsman.db")) as store:
        store.executescript((release / "store.sql").read_text().replace(RECORDED_ROOT, str(user.root)))
        if paused:
            store.executescript("UPDATE projects SET suspended = 1")
    return path


def answers_of(user):
    """Ask the user's hub every question, and return the rows of the answers under names like `status.sessions`."""
    answers = {}
    for route, arguments in QUESTIONS.items():
        answer = json.loads(json.dumps(user.post(f"/api/{route}", arguments)).replace(str(user.root), RECORDED_ROOT))
        assert "error" not in answer, answer
        answers |= {f"{route}.{key}": _rows(value) for key, value in answer.items() if key != "hub"}
    return answers


def _rows(value):
    return value if isinstance(value, list) else [value]


def record_store(release):
    with tempfile.TemporaryDirectory() as folder, Herd(root := Path(folder).resolve()) as herd:
        herd.set_clock(_LONG_AGO.timestamp() - time.time())
        sql = story.play(herd, lambda: dump(herd.home.database))
    sql = sql.replace(str(root), RECORDED_ROOT).replace(os.environ["PATH"], "/usr/bin:/bin")
    (release / "store.sql").write_text(sql)


def record_answers(release):
    """Write a row a line. Leave out the messages and events that the hub adds as it recovers, whose times vary."""
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder).resolve())
        with closing(sqlite3.connect(restore(release, user, paused=True))) as store:
            stored = {
                name: store.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("messages", "events")
            }
        with user.hub():
            time.sleep(_SETTLE_SECONDS)
            answers = answers_of(user)
    for name, count in stored.items():
        del answers[f"{name}.{name}"][count:]
    for row in (*answers["stats.assignments"], *answers["stats.roles"], *answers["stats.total"]):
        del row["seconds"]  # a turn that was open lasts until the hub starts
    lines = (json.dumps([name, row], ensure_ascii=False) for name, rows in answers.items() for row in rows)
    (release / "answers.jsonl").write_text("".join(f"{line}\n" for line in lines))
