"""`herdsman top`: every session on one screen, with Textual.

hub.py long-polls the hub in threads, and state.py applies each answer to a `HubState`. The dashboard (dashboard.py)
turns that into rows (rows.py) for its three lists (listing.py), beside the selected session's transcript
(transcript.py). A key runs a method of `Actions` (actions.py) on the selected row. That opens a dialog (dialogs.py) or
a long text (pages.py, shown by reader.py).

To add a key, write its method in actions.py, bind it in dashboard.py, and describe it in keys.txt.

Invariants:

- An agent's text reaches the screen as escaped `Text`, never as markup.
- Keys are priority bindings. Textual handles others late, when typing that was meant for a prompt has run as commands.
- A dialog acts on what it was opened for, whatever changes below it.
- No call to the hub blocks the event loop, or the exit.
"""
