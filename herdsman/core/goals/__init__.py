"""Goals: what the person asked for, and the shifts in which the hub works through a backlog of them.

    queued ──► running ──► ready ──► done ──► reverted, and any unfinished one ──► dropped
       ▲        ▲  │ ▲       │
       └─ stuck ◄──┘ └───────┘ a denial, or a landing that fails

1. `backlog.py` adds and edits goals, some of them from the GitHub issues that `issues.py` words.
2. `shifts.py` starts a shift, which takes the goals that are unfinished.
3. `handover.py` gives a goal a branch of its own, and hands it to the Manager. Its Leads' work joins that branch.
4. `finishing.py` makes the request that lands the branch, which the merge queue checks, and asks the person.
5. `worker.py` moves all of this on, and finds the goals that nothing else will. `watch.py` looks at Git and GitHub.
6. Afterwards `report.py` tells what happened, `why.py` what is behind a commit, and `drop.py` and `revert.py` undo it.

A goal from `run` starts at once, has no branch, and ends when all is quiet. `questions.py` has the Manager's questions
to the person, `choice.py` the goal that a call is about, and `rows.py` a goal's row.
`core/goal_state.py` stores each change of state.
"""
