import os
import shutil
import stat
import subprocess
import sys

import pytest

from herdsman.adapters.git.repository import Repository
from herdsman.adapters.workspace.host import Host
from herdsman.adapters.workspace.scratch import LocalScratch
from herdsman.settings.home import Home
from tests.rig.repo import Repo
from tests.rig.waiting import until


@pytest.fixture
def commits(repo):
    """An earlier candidate and a later one. The person has a draft in the checkout."""
    repo.commit(".gitignore", "cache/\n*.pyc\n")
    repo.commit("src/same.txt")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.head()},library")
    repo.commit("src/changes.txt", "old\n")
    earlier = repo.commit("gone/file.txt")
    repo.git("rm", "-r", "gone")
    later = repo.commit("src/changes.txt", "new\n")
    repo.write("draft.txt")
    return earlier, later


def content_of(folder):
    def describe(path):
        mode = path.lstat().st_mode
        return mode, path.read_bytes() if stat.S_ISREG(mode) else None

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*") if path != folder / ".git"}


def scratch_of(repo, name="scratch"):
    host = Host(Home(repo.path.with_name("home")), hub_url="", mark_prefix="")
    return LocalScratch(host, repo.path.with_name(name), Repository(repo.path))


async def move(scratch, commit):
    """Return whether the folder was kept."""
    if not (kept := await scratch.reuse_for(commit) is not None):
        await scratch.discard()
        await scratch.create(commit)
    return kept


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("litter", "kept"),
    [
        ("echo edit > src/same.txt; rm README.md; echo x > new.txt; mkdir -p empty/deep", True),
        ("cp -p src/same.txt ../was; echo TEXT > src/same.txt; touch -r ../was src/same.txt", None),
        ("chmod +x src/same.txt", True),
        ("echo x > staged.txt; git add .; git commit -qm More; echo x > more.txt; git add .", True),
        ("mkfifo src/pipe", True),
        ("git init -q src; git init -q nested", True),
        ("echo x > library/file; git init -q library", True),
        ("rm -r src; ln -s ../repo/src src", True),
        ("ln -s ../repo linked; rm README.md; mkdir README.md; echo x > README.md/file", True),
        ("mkdir -p build/deep; echo x > build/deep/file; chmod 555 build/deep build", True),
        ("echo hidden.txt > src/.gitignore; echo x > src/hidden.txt", False),
        ("echo new.txt >> .gitignore; echo x > new.txt", True),
        ("git update-index --assume-unchanged src/same.txt; echo edit > src/same.txt", False),
        ("git sparse-checkout set gone", False),
        ("git switch -qc theirs", False),
        ("git worktree lock .", True),
        ("git worktree lock .; git switch -qc theirs", False),
        ("git revert --no-commit HEAD", False),
        ("rm .git", False),
        ("rm .git; git init -q", False),
        ("echo gitdir: ../repo/.git > .git", False),
        ("cd ..; rm -r scratch; ln -s repo scratch", False),
    ],
)
@pytest.mark.slow
async def test_whatever_a_check_did_the_next_sees_what_a_new_worktree_would_hold(repo, commits, litter, kept):
    earlier, later = commits
    scratch, fresh = (scratch_of(repo, name) for name in ("scratch", "fresh"))
    await fresh.create(later)
    await scratch.create(earlier)
    before = repo.head(), repo.git("status", "--porcelain"), repo.git("ls-files", "--stage"), repo.read("src/same.txt")
    subprocess.run(["sh", "-ec", litter], cwd=scratch.path, check=True)  # noqa: ASYNC221

    assert kept in (await move(scratch, later), None)
    assert content_of(scratch.path) == content_of(fresh.path)
    assert Repo(scratch.path, repo.environment).head() == later
    assert (repo.head(), repo.git("status", "--porcelain"), repo.git("ls-files", "--stage")) == before[:3]
    assert repo.read("src/same.txt") == before[3]


@pytest.mark.anyio
async def test_ignored_files_stay_and_so_do_the_times_of_unchanged_ones(repo, commits):
    await (scratch := scratch_of(repo)).create(commits[0])
    folder = Repo(scratch.path, repo.environment)
    for name in ("cache/deep/built", "src/same.pyc", "gone/stale.pyc"):
        folder.write(name)
    written = os.stat(scratch.path / "src/same.txt").st_mtime_ns  # noqa: PTH116

    assert await move(scratch, commits[1])
    assert (folder.has("cache/deep/built"), folder.has("src/same.pyc")) == (True, True)
    assert not folder.has("gone")  # or Python would still import it
    assert os.stat(scratch.path / "src/same.txt").st_mtime_ns == written  # noqa: PTH116


@pytest.mark.anyio
async def test_new_attributes_reach_the_files_that_did_not_change(repo, commits):
    await (scratch := scratch_of(repo)).create(commits[1])
    await move(scratch, repo.commit(".gitattributes", "*.txt text eol=crlf\n"))
    assert content_of(scratch.path)["src/same.txt"][1] == b"text\r\n"


@pytest.mark.slow
def test_a_sparse_primary_checkout_hides_no_file_from_the_check(herd, lead, merge):
    herd.repo.commit("tests/all.txt")
    herd.repo.git("sparse-checkout", "set", "src")
    herd.merge_unasked(check="ls tests/all.txt")
    merge(lead)


@pytest.mark.slow
def test_pythons_cache_never_speaks_for_an_earlier_candidate(herd, queue, leads):
    herd.repo.commit(".gitignore", "__pycache__/\n")
    herd.repo.commit("fine.py", "assert 1\n")
    good, bad = leads("a b")
    bad.folder.commit("fine.py", "assert 0\n")
    outcomes = queue.outcomes([good, bad], f"{sys.executable} -S -c 'import fine'")
    assert outcomes == {"a": "merged", "b": "check_failed"}


@pytest.mark.slow
def test_a_cache_is_built_once_and_copies_follow_the_persons_files(herd, leads, merge):
    herd.repo.commit(".gitignore", "cache/\n.env\n")
    branches = leads("a b c")
    worktrees = f'[worktrees]\ncopy = [".env"]\nsetup = "if mkdir cache; then echo built >> {herd.root}/log; fi"'
    herd.merge_unasked(worktrees, check=f"cat .env >> {herd.root}/log; echo spoilt > .env")
    for lead, text in zip(branches, ["first\n", None, "second\n"], strict=True):
        if text:
            herd.repo.write(".env", text)
        merge(lead)
    assert (herd.root / "log").read_text().split() == ["built", "first", "first", "second"]


@pytest.mark.slow
def test_a_cache_that_a_bad_branch_spoilt_is_not_held_against_the_target_or_the_next(herd, leads, merge):
    herd.repo.commit(".gitignore", "spoilt\n")
    bad, good = leads("bad good")
    herd.merge_unasked(check="if [ -e bad.txt ]; then touch spoilt; fi; test ! -e spoilt")
    merge(bad, "check_failed")
    merge(good)


@pytest.mark.slow
def test_a_check_that_takes_the_target_branch_does_not_keep_it(herd, lead, merge):
    herd.repo.git("switch", "--detach")
    herd.merge_unasked(check="git switch main")
    merge(lead)
    herd.repo.git("switch", "main")
    assert herd.repo.has("work.txt")


@pytest.mark.slow
def test_the_scratch_worktree_is_torn_down_and_goes_with_the_projects_last_work(herd, manager, leads, merge):
    first, _ = leads("a b")
    herd.merge_unasked(f'[worktrees]\nteardown = "pwd >> {herd.root}/log; test -e a.txt -o -e b.txt"', check="true")
    merge(first)
    herd.ask("approve", id=manager.remove_worktree(branch="a")["request_id"])
    [scratch] = herd.home.scratch.iterdir()
    assert scratch in herd.repo.worktrees()

    herd.ask("approve", id=manager.remove_worktree(branch="b")["request_id"])
    until(lambda: herd.repo.worktrees() == [herd.repo.path])
    assert not scratch.exists()
    assert (herd.root / "log").read_text().splitlines()[2:] == [str(scratch)]


@pytest.mark.slow
def test_copies_go_and_change_their_kind_with_the_persons_files(herd, leads, merge):
    herd.repo.commit(".gitignore", "local*\n")
    first, second = leads("a b")
    herd.merge_unasked('[worktrees]\ncopy = ["local*"]', check=f"echo $(find local* -type f | sort) >> {herd.root}/log")
    for name in ("local/gone", "local/x", "local/y/z"):
        herd.repo.write(name)
    merge(first)
    shutil.rmtree(herd.repo.path / "local")
    for name in ("local/x/z", "local/y"):
        herd.repo.write(name)
    merge(second)
    assert (herd.root / "log").read_text().splitlines() == ["local/gone local/x local/y/z", "local/x/z local/y"]


@pytest.mark.slow
def test_a_scratch_folder_that_the_person_deleted_leaves_nothing_in_git(herd, manager, lead, merge):
    herd.merge_unasked(check="true")
    merge(lead)
    shutil.rmtree(herd.home.scratch)
    herd.ask("approve", id=manager.remove_worktree(branch="work")["request_id"])
    until(lambda: herd.repo.worktrees() == [herd.repo.path])
