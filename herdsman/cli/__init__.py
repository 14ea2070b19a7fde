"""The `herdsman` command. It imports what a command needs only when that command runs."""
