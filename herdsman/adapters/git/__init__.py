"""Git, through its command line.

Every command goes through `command.run_git`, which raises `GitError`. On top of it, `Repository` has refs, history
and merges that need no files, `Checkout` one working tree, `Worktrees` the list of them, and `Remote` fetches and
pushes. `location.locate` finds the repository that a folder belongs to, and `fast_forward` advances a checkout wholly
or not at all. `environment` holds the variables that Git runs with in each repository, `submodules` finds the commits
that only one worktree has, and `worktree_warnings` names what a new worktree would lack. `branch_content` reads
what a branch brings.

The repository is the person's, and they and the agents use it at the same time. So:

- Commands spell out their options, since the person's settings could change their output or their effect.
- Refs are read through Git, as they need not be files, and an object ID may be of any length.
- A branch moves only by a fast-forward, or from the commit at which it was last seen.
- No command prompts, takes an optional lock, or starts maintenance in the background.
- A cancellation gives a command a moment to finish, unless it is safe to interrupt. Then, as at a timeout, it gets
  SIGTERM before SIGKILL, so that Git removes its lock files.

Git runs as a plain subprocess. GitPython would read its output whole, wait for a hook's background job to close the
pipes, and kill Git outright at a timeout.
"""
