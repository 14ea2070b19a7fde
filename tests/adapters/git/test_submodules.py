import subprocess

import pytest

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.submodules import exists_outside
from herdsman.adapters.workspace.unsaved_work import UnsavedWork, find_unsaved_work
from tests.rig.repo import Repo

pytestmark = pytest.mark.anyio

FIX = "git -C library commit --allow-empty -m Fix; git commit -am Fixed"
PUSH = "git -C library push origin HEAD:refs/heads/fix"
TO_PRIMARY = 'git -C ../repo/library fetch "$PWD/library" HEAD:refs/heads/fix'
NESTED = (
    f"git -C library submodule add ~/source inner; git -C library commit -m Inner; {PUSH}; git commit -am Nested; "
    "cd library/inner"
)


@pytest.fixture
def work(cold_herd, repo):
    """A worktree with its submodule filled. That is named `third/party`, and lies in `library`."""
    repo.git("config", "--global", "protocol.file.allow", "always")
    repo.add_submodule(cold_herd.new_repo("source"), "--name", "third/party")
    repo.git("worktree", "add", cold_herd.root / "work")
    (work := Repo(cold_herd.root / "work", repo.environment)).git("submodule", "update", "--init")
    return work


def after(work, script, **options):
    subprocess.run(["sh", "-ec", script], cwd=work.path, check=True)
    return Checkout(work.path, **options)


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("cd library; git config status.showUntrackedFiles no; touch notes", "library, uncommitted files: notes"),
        ("cd library; git update-index --assume-unchanged README.md; echo > README.md", "overlook: README.md"),
        ("cd library; echo > README.md; git stash", "third/party, a stash"),
        (FIX, "third/party, commits that are not pushed"),
        (f"{FIX}; git submodule deinit library", "not pushed"),
        (f"{FIX}; git rm library; git commit -m Gone", "not pushed"),
        ("cd library; git switch -c idea; git commit --allow-empty -m Idea; git checkout -", "not pushed"),
        ("git -C library worktree add ~/elsewhere", "worktrees of its own"),
        ("git init library/clone; echo clone >> $(git -C library rev-parse --git-path info/exclude)", "nested"),
        ("git init own; git -C own commit --allow-empty -m A; git add own; git commit -m Own", "own, commits"),
        pytest.param(f"{NESTED}; echo > README.md; git stash", "modules/inner, a stash", marks=pytest.mark.slow),
        pytest.param(f"{NESTED}; touch notes", "inner, uncommitted files: notes", marks=pytest.mark.slow),
    ],
)
async def test_a_submodules_own_work_is_named(work, script, named):
    assert named in "\n".join((await find_unsaved_work(after(work, script))).work)


@pytest.mark.parametrize(
    "script",
    [
        "true",
        f"{FIX}; {PUSH}",
        f"{FIX}; {TO_PRIMARY}",
        "git rm library; git commit -m Gone",
        "git clone ~/source own; git add own; git commit -m Own",
        pytest.param(NESTED, marks=pytest.mark.slow),
    ],
)
async def test_a_submodule_that_holds_only_copies_is_no_loss(work, script):
    assert await find_unsaved_work(after(work, script)) == UnsavedWork(work=[], ignored=[])


async def test_a_submodules_ignored_files_are_listed(work):
    checkout = after(work, "cd library; mkdir build; echo '*' > build/.gitignore")
    assert await find_unsaved_work(checkout) == UnsavedWork(work=[], ignored=["library/build/.gitignore"])


async def test_no_submodule_of_a_sandboxed_worktree_is_looked_into(work):
    script = "cd library; git config filter.a.clean 'touch ~/ran'; echo '* filter=a' > .gitattributes; touch README.md"
    assert "sandbox" in "\n".join((await find_unsaved_work(after(work, script, sandboxed=True))).work)
    assert not work.has("../ran")


@pytest.mark.parametrize(
    ("script", "exists"),
    [
        ("git submodule deinit library", True),
        (FIX, False),
        (f"{FIX}; {PUSH}", True),
        (f"{FIX}; {PUSH}; git submodule deinit library", True),
        (f"{FIX}; {TO_PRIMARY}", True),
        (f"{FIX}; {TO_PRIMARY}; git -C ../repo/library branch -D fix", False),
        ("git update-index --cacheinfo 160000,$(git rev-parse HEAD),library; git commit -m Wrong", False),
    ],
)
async def test_whether_a_submodules_commit_exists_outside_the_worktree(work, script, exists):
    assert await exists_outside(after(work, script), "library", work.head("HEAD:library")) is exists
