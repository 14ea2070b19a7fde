"""What every feature needs of an assignment: finding it, what Git says of it, and its retirement.

A Manager's project work: delegating it, stopping and resuming it, and removing its worktrees.
"""
