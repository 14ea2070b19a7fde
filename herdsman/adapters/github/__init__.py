"""GitHub, through the person's own `gh`."""
