import subprocess

import pytest

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.workspace.unsaved_work import UnsavedWork, find_unsaved_work
from tests.rig.repo import Repo

pytestmark = pytest.mark.anyio


@pytest.fixture
def losses_after(cold_herd, repo):
    """Type a script in a fresh worktree, and see what removing that would lose."""
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", cold_herd.new_repo("library").path, "library")
    repo.write(".gitignore", "build/\n*.log\n")
    repo.write("src/app.py")
    (repo.path / "link").symlink_to("README.md")
    repo.git("add", ".")
    repo.git("commit", "--message", "Add a bit of everything")
    worktree = Repo(cold_herd.root / "work", repo.environment)
    repo.git("worktree", "add", worktree.path)

    def run(script):
        subprocess.run(["sh", "-ec", script], cwd=worktree.path, check=True)
        return find_unsaved_work(Checkout(worktree.path))

    return run


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("echo edit > README.md", "uncommitted files: README.md"),
        ("echo new > new.txt; git add new.txt; rm new.txt", "uncommitted files: new.txt"),
        ("git config status.showUntrackedFiles no; mkdir a; touch 'a/é b'", "uncommitted files: a/é b"),
        ("touch \"$(printf 'caf\\351')\"", "uncommitted files: caf\ufffd"),
        ("git update-index --assume-unchanged README.md; echo edit > README.md", "overlook: README.md"),
        ("git update-index --skip-worktree README.md; echo edit > README.md", "overlook: README.md"),
        ("git update-index --assume-unchanged link; ln -sf elsewhere link", "overlook: link"),
        ("git switch --detach; git commit --allow-empty --message Stray", "commits on no branch"),
        ("git rebase --exec false HEAD^ || true", "operation: rebase"),
        ("git cherry-pick HEAD || true", "operation: cherry-pick"),
        ("git revert --no-commit HEAD; git branch REVERT_HEAD", "operation: revert"),
        ("git bisect start", "operation: bisect"),
        ("git update-ref refs/worktree/mine HEAD", "refs/worktree/mine"),
        ("touch library/notes.txt", "library"),
        ("git init build/deep/clone", "build/deep/clone"),
        ("git init --bare build/mirror.git", "build/mirror.git"),
        ("git init src", "nested repositories: src"),
    ],
)
async def test_work_that_a_removal_would_destroy_is_named(losses_after, script, named):
    assert named in "\n".join((await losses_after(script)).work)


@pytest.mark.parametrize(
    "script",
    [
        "git commit --allow-empty --message Unmerged",
        "git switch --detach",
        "git branch CHERRY_PICK_HEAD",
        "echo edit > README.md; git stash",
        "git update-index --assume-unchanged README.md link",
        "git sparse-checkout set nothing",
        "git init --bare fixture.git; git add fixture.git; git commit --message Fixture",
    ],
)
async def test_what_the_repository_keeps_anyway_is_no_loss(losses_after, script):
    assert await losses_after(script) == UnsavedWork(work=[], ignored=[])


async def test_ignored_files_are_listed_apart_and_no_link_is_followed(losses_after):
    losses = await losses_after("mkdir build; ln -s ../../repo build/outside; touch src/run.log")
    assert losses == UnsavedWork(work=[], ignored=["build/", "src/run.log"])
