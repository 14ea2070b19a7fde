"""Sessions: their lifecycle, their place in the hierarchy, their status, budgets, transcripts and briefs.

A session has two states, whose moves are in `model/states.py`:

    Lifecycle      live ◄──► paused, and either ──► ended (a continued Agent is live again)
    ProcessState   none ──► queued ──► running ──► stopping ──► none

`run_state.py` alone changes them. `lifecycle.py` has the operations that callers want, such as `pause` and `end`, which
also settle the session's turn, messages and Agents. Both only store an intent: `core/runner/` sees to the processes.
The `status` that people see is derived in `status.py`, and never stored.

| File | Subject |
|---|---|
| `queries.py`, `hierarchy.py`, `auth.py` | finding a session: by name, by owner or supervisor, by token |
| `budgets.py`, `parking.py` | limits on spending and restarts; freeing the process of an idle session |
| `awaited_requests.py`, `questions.py` | `prompt_peer` and compaction; an Agent's question to its owner |
| `transcript.py`, `search.py` | what a session heard, said and ran |
| `briefs/`, `definitions.py` | what a session is told of its role; what an Agent is made from |
| `purposes.py` | Agents that the hub itself starts, such as reviewers |
| `terminal.py` | `herdsman attach` |
"""
