"""The hub's side of the person's commands."""
