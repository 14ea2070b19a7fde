"""Mailboxes, delivery, held messages and evidence.

A message goes to a session's mailbox, or to a project's Manager seat, which outlives its holder. Its states are:

    held ──► queued ──► delivered
      ▼        ▼
    refused  dropped

1. `mailbox.send` stores it in the sender's transaction, and wakes the receiver. Accepted means stored.
2. For a session's own words, `inbound.py` first decides whether they are queued, refused, or held for the person.
   `loop_guard.py` counts the turns that messages have started in a row, which is one reason to hold one.
3. `delivery.py` hands it over: in a turn's prompt, by steering, or on a tool's result, as far as `portions.py` finds
   room. It then stays queued, with `in_flight` set, until it is known to have arrived. Otherwise it comes again,
   marked `redelivered`.

Each sender's messages of one `delivery` arrive in order. Files travel as `evidence.py`, and `notices.py` has two kinds
of message that the hub sends on others' behalf.
"""
