"""The types that cross between the hub and its clients.

    tools.py      what each tool returns, and the rows that tools and commands share
    commands.py   what each of the person's commands returns
    events.py     each event of the audit log

All are TypedDicts and not pydantic models, because the command line must not import pydantic. mypy checks both ends
against them, and nothing validates them at run time. Arguments are pydantic models, beside their tool or command.

Every key is released: add keys, and never rename or remove one. Run `make reference` after a change. The docstrings
of the rows in tools.py appear in docs/tools.md.
"""
