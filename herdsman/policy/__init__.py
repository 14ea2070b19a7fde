"""Who may do what. Cedar decides, but that nothing can deny the person a look, a refusal or a stop.

The rules are in `policies/` beside the package, in the hub's home and in each project. The hierarchy's invariants are
`forbid` rules, which no `permit` can outrank.

- `requests.py` and `schema.py` are `policies/schema.cedarschema` in Python: what can be asked, and about what.
- `files.py` parses and validates each file as it loads, since Cedar would skip a rule that fails to evaluate.
- `engine.py` decides. Any error is a denial, and verdicts are cached by their whole input.
- `project_config.py` is the snapshot of a project's policies, settings and trust, with the rule for a broken file.
- `shell.py` says what a shell command runs, and `shell_changes.py` with `git_commands.py` what it would change.
- `cases.py` is `herdsman policy test`.

An action that may need a person is decided twice: `NAME` says whether it is allowed, and `NAME_unasked` whether it may
go ahead with no approval. A new tool needs its action in the schema and in `schema.py`, a rule in
`policies/roles.cedar`, and a case in `policies/tests/`.
"""
