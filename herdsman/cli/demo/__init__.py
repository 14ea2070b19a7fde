"""`herdsman demo`: a team at work on a scripted model, so that Herdsman can be tried with no key and no agent program.

1. `isolation` makes a temporary home and the sample repository (`project`), and starts `model_server` and a hub.
2. `command` queues the backlog of `scenario`, follows its shift, shows the report, and has the finished goal approved.
3. Every session runs on the built-in harness, whose requests `script` passes to `manager`, `lead` or `reviewer`.
   Each of these derives tool calls from the messages in its `history`, and makes the first that is still missing.
4. `summary` reads the outcome from Git, the test suite and the hub's events.

Invariants:

- Only the model is scripted. The script keeps no state, and sees only what a real model would see.
- The person's home, Git settings and variables have no effect, and no file or process outlasts the demo.
- `project` imports GitPython only on use, so that no other command loads it.

To add a task, put a `Task` in `scenario.TASKS` and its files in a folder of `sample/`. Tests of other packages use
`model_server` with scripts of their own.
"""
