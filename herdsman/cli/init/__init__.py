"""`herdsman init`: looks at a project and at this machine, and writes the project's first settings.

1. `harnesses` finds the agent programs that are installed, and picks one unless the person already has.
2. `tree` lists the committed files, which are all that a fresh worktree will have.
3. `detection` picks a `Recipe` for each language, and joins the recipes into one `check` and one `setup`.
4. `config` drafts and writes the file, and `command` asks the hub to trust it.

Invariants:

- None of the project's code is run, and a malformed manifest is never an error.
- The commands are trusted before the person reads them, so no text from the repository is ever part of one.
- An existing file is never overwritten. The new one is trusted only if the project has no other untrusted file.
- `setup` and `check` should leave no untracked file, which would block a worktree's removal. If they will, a note
  says what to add to .gitignore.

To add a language with fixed commands, add a row to `detection._BY_MANIFEST`. A language whose commands depend on its
manifest gets a module like `node`, called from `detection._recipes`.
"""
