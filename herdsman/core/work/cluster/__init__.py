"""Work on a cluster: its slots, where its worktree is, and how its commits travel."""
