"""The `herdsman` command.

main.py builds the parser (parser.py, on grammar.py), imports the one handler that the command names, and turns
whatever ends it into a message and an exit status. A handler calls the hub through `herdsman.client`, and prints with
output.py. render/ words what both the commands and `top` show. The larger commands have a package each.

To add a command:

1. If the hub has to do something new, add that first: see hub/commands/__init__.py.
2. Write `def NAME(arguments: Namespace)` in the file of its subject. It calls a method of `connect()`, and gives the
   result and its text to `respond`, which handles `--json`.
3. Add it to its section in parser.py, with a summary and an example, and run `make reference` for docs/commands.md.

Invariants:

- A command that only asks the hub imports no library, so that it starts at once. A test holds that.
- Standard output has the result, which is one object with `--json`. Questions and progress go to standard error.
- Whatever an agent wrote is escaped before it reaches the terminal, so print with `show` and `warn`.
- Nothing here imports `hub`, `core` or `store`, but for the doctor's look at the store.
"""
