"""Mailboxes, and the evidence that travels with messages."""
