"""Work on a cluster: its slots, where its worktree is, and how its commits travel.

The hub's repository stays the truth, so merges, reviews and pull requests know nothing of machines.

- `slots.py` waits for a slot. One is held while a process runs, and not while a worktree waits for the person.
- `placement.py` puts a worktree on a machine. A first placement and a move after a machine is lost are one function,
  which moves the worktree's `generation` on.
- `sync_out.py` sends commits to a machine's clone before each turn or check. One carrier commit has all that the
  clone lacks as its parents. The hub's branches are `refs/remotes/NAME` there, which Git finds by `NAME`.
- `sync_back.py` fetches a worktree's commits and uncommitted files after each turn, so that they outlive the machine.

Both directions go through the project's Git remote, under `refs/herdsman/`.
"""
