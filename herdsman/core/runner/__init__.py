"""Runs managed sessions: their processes, their turns, their retries and their results.

One step of `worker.py` is the whole life of one process, so that a single `async with` owns it:

1. `worker.py` ends what a killed hub left running, and waits until the session is due and its settings are valid.
2. `capacity.py` gives it a slot: among `hub.processes`, or on a machine of the cluster.
3. `launch.py` prepares the worktree, starts the harness, and opens or resumes the conversation.
4. `turn_loop.py` gives it its messages, one turn at a time, each after `admission.py` has checked the suspension, the
   budgets and the account's quota.
5. During a turn, `recorder.py` stores what the harness says, `steering.py` hands it new messages, `permissions.py`
   answers its requests with the help of `command_guard.py`, and `watchdogs.py` watches for silence and spending.
6. After a turn, `results.py` sends the result if one is due. After an error, `failures.py` retries or gives up.

Each launch and each stop moves the session's `generation` on. A launch stores everything through its `Lease`, which
refuses once that generation has passed, so a stopped process can change nothing.
"""
