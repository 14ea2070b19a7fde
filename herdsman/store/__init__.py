"""The SQLite store. It is the truth: memory holds only secrets, and what can be rebuilt from it.

- `tables.py` declares every table. Partial indexes hold the invariants, such as one Manager a project, and a state
  column accepts only the moves in `model/states.py`.
- `store.py` runs every transaction on one thread, in WAL mode with `synchronous = FULL`. Transactions that wait
  together commit together, each in its own savepoint. `transaction.py` is the `Tx` that each of them is given.
- `signals.py` has the wake-ups that follow a commit, and `changes.py` tells watchers whose rows have changed.
- `database.py` is the open file. `engine.py` connects to it and migrates it, after `backup.py` has copied it.
- `health.py` finds a file that is damaged, deleted or replaced, which is then never written to again.
- `reserve.py` keeps disk space aside. On a full disk, only a transaction that is `essential` may write.

To change the schema, edit `tables.py`, add a file to `migrations/versions/`, and set `REVISION` in `engine.py`. A test
compares the SQL that the two produce. Never edit a released migration. If `top` shows anything of a new table, add it
to `shown_in` in `changes.py`, or watchers will not hear of its changes.

Output is searched through an FTS5 trigram index. Triggers on `transcript_entries` keep it in step, and a migration that
rebuilds that table drops them.
"""
