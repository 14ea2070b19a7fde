import subprocess

import pytest

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.workspace.snapshots import branch_head_in, create_worktree, take_snapshot
from tests.rig.repo import Repo

pytestmark = pytest.mark.anyio


def contents(root):
    files = (file for file in root.rglob("*") if file.name != ".git" and (file.is_symlink() or file.is_file()))
    return {
        str(file.relative_to(root)): file.readlink() if file.is_symlink() else (file.read_bytes(), file.stat().st_mode)
        for file in files
    }


@pytest.fixture
def work(repo):
    repo.commit("src/a.txt")
    repo.commit(".gitignore", "ignored\n")
    repo.git("worktree", "add", "--quiet", "-b", "work", path := repo.path.with_name("work"))
    return Repo(path, repo.environment)


def run(work, script):
    subprocess.run(script, shell=True, cwd=work.path, env=work.environment, check=True, capture_output=True)


async def save(repo, work, previous=None):
    return await take_snapshot(Repository(repo.path), Checkout(work.path), "work", previous=previous)


@pytest.mark.parametrize(
    "script",
    [
        "true",
        "echo edit > README.md; git add .; echo more >> README.md; rm src/a.txt",
        "printf 'a\\r\\n' > ' é*.txt'; echo x > ./--help",
        "chmod +x README.md; ln -s /nowhere link; git mv src/a.txt b.txt; git rm -q --cached .gitignore",
        "rm -r src README.md; ln -s .. src; mkdir README.md; echo x > README.md/file",
        "git switch -q --detach; echo x > x; git add x; git commit -qm Astray; echo y > y",
        "git switch -qc other; git rm -q src/a.txt; echo 1 > README.md; git commit -qam One; git switch -q work;"
        "echo 2 > README.md; echo 2 > src/a.txt; git commit -qam Two; ! git merge other",
        "for n in $(seq 450); do echo $n > $n; done",
    ],
)
async def test_a_worktree_cut_from_a_snapshot_has_the_same_head_and_files(repo, work, script):
    run(work, script)
    before = work.git("status", "--porcelain=2", "--branch")
    snapshot, repository = await save(repo, work), Repository(repo.path)
    assert work.git("status", "--porcelain=2", "--branch") == before
    assert await save(repo, work, snapshot) == snapshot
    assert await branch_head_in(repository, snapshot) == repo.head("work")

    heir = Repo(repo.path.with_name("heir"), repo.environment)
    await create_worktree(repository, heir.path, "work", snapshot, sandboxed=False, force=True)
    assert (heir.head(), contents(heir.path)) == (work.head(), contents(work.path))


async def test_what_is_ignored_huge_or_a_repository_is_left_out(repo, work):
    run(work, "echo x > ignored; truncate -s 51M huge; git init -q nested; echo x > kept")
    assert repo.git("diff", "--name-only", "work", await save(repo, work)) == "kept"


async def test_one_that_git_has_pruned_is_taken_again(repo, work):
    work.write("draft.txt", "text")
    pruned = await save(repo, work)
    work.git("gc", "--quiet", "--prune=now")
    assert repo.git("show", f"{await save(repo, work, pruned)}:draft.txt") == "text"
