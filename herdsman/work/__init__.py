"""A Manager's project work: delegating it, stopping and resuming it, and removing its worktrees."""
