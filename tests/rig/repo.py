"""A real Git repository, changed and read with the `git` command."""

import subprocess
from pathlib import Path


class Repo:
    def __init__(self, path, environment):
        self.path, self.environment = Path(path), environment

    def git(self, *arguments, check=True):
        """Run a Git command, and return its output."""
        where = ["-C", self.path, *["--git-dir=."] * self.has("HEAD")]  # for `safe.bareRepository`
        command = ["git", *where, "-c", "maintenance.auto=false", *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def write(self, name, text="text\n"):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def read(self, name):
        return (self.path / name).read_text()

    def has(self, name):
        return (self.path / name).exists()

    def commit(self, name, text="text\n"):
        """Write one file and commit it. Return the new head."""
        self.write(name, text)
        self.git("add", "--", name)
        self.git("commit", "--quiet", "--message", f"Write {name}")
        return self.head()

    def head(self, revision="HEAD"):
        return self.git("rev-parse", "--verify", revision)

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()

    def worktrees(self):
        lines = self.git("worktree", "list", "--porcelain", "-z").split("\0")
        return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]

    def add_remote(self, name="origin"):
        """Add an empty, bare repository as a remote, and keep it as `self.remote`."""
        self.remote = Repo(self.path.with_name(f"{self.path.name}.git"), self.environment)
        self.git("init", "--quiet", "--bare", self.remote.path)
        self.git("remote", "add", name, self.remote.path)

    def add_submodule(self, source, *options):
        """Commit another repository as the submodule in `library`."""
        self.git("-c", "protocol.file.allow=always", "submodule", "add", *options, source.path, "library")
        self.git("commit", "--message", "Add a library")

    def hook(self, name, script):
        """Install a shell script as a hook."""
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
        (self.path / ".git/hooks" / name).chmod(0o755)
