"""`herdsman connect`: adds the bridge and its end-of-turn hook to an agent program's own settings, or removes them.

1. `programs` lists the entries that the program needs: an MCP server and, where possible, a hook or an extension.
2. Each of those `entries` locates itself in the parsed settings, so a second run updates it and `--undo` finds it.
3. `changes` works out each file's new text and a diff, through the file's `syntax` (JSON or TOML).
4. `command` shows the diff and asks, and `settings_file` writes.

Invariants:

- The files are the person's. An edit keeps their comments, layout and line ends, and keys that they added to an entry.
- The diff shows only Herdsman's own keys, since anything else may be a secret.
- Nothing is written if any file is malformed, is read-only or has changed since it was read. Each write is atomic.
- Users' settings outlive an upgrade, so what they name must stay: `python -m herdsman mcp` and `hook`, the server's
  name, and the path of `herdsman/connect/pi_hook.mjs`.

To add a program, write a function in `programs` that returns its `ProgramSetup`, and list it in `_PROGRAMS`.
"""
