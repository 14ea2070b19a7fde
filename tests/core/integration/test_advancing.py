import subprocess

import pytest

from herdsman.adapters.git.repository import Repository
from herdsman.core.integration.target_branch import advance
from herdsman.model.errors import HerdsmanError

pytestmark = pytest.mark.anyio


@pytest.fixture
def repo(repo):
    """`main` is checked out. `checked` is one commit ahead: it edits, adds and deletes."""
    repo.write("doomed.txt")
    repo.write("other.txt")
    repo.git("add", ".")
    repo.git("commit", "--message", "Add more")
    repo.git("switch", "--create", "checked")
    repo.git("rm", "doomed.txt")
    repo.write("docs/new.txt")
    repo.write("new.txt")
    repo.git("add", ".")
    repo.commit("README.md", "merged\n")
    repo.git("switch", "main")
    return repo


def type_in(repo, script):
    subprocess.run(["sh", "-ec", script], cwd=repo.path, check=True)


def belongings(repo):
    """The person's head, files, index and stash."""
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.relative_to(repo.path).parts)
    files = {path: path.read_text() for path in paths if path.is_file()}
    return repo.head(), files, repo.git("ls-files", "-v", "--stage"), repo.git("stash", "list")


async def advance_main(repo):
    return await advance(Repository(repo.path), "main", repo.head("main"), repo.head("checked"))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo mine > README.md", "README.md"),
        ("git config merge.autoStash true; echo mine > README.md; git add README.md", "README.md"),
        ("echo mine > doomed.txt", "doomed.txt"),
        ("rm README.md", "README.md"),
        ("git rm README.md", "README.md"),
        ("git update-index --assume-unchanged README.md; echo mine > README.md", "README.md"),
        ("git update-index --skip-worktree README.md; echo mine > README.md", "README.md"),
        ("echo mine > new.txt", "new.txt"),
        ("echo mine > new.txt; git add new.txt", "new.txt"),
        ("echo mine > docs", "docs"),
        ("echo mine > docs; git add docs", "docs"),
        ("mkdir new.txt; echo mine > new.txt/notes; git add new.txt", "new.txt"),
        ("echo new.txt > .git/info/exclude; echo mine > new.txt", "new.txt"),
        ("echo docs > .git/info/exclude; echo mine > docs", "docs"),
        ("echo docs > .git/info/exclude; mkdir docs; echo mine > docs/new.txt", "docs/new.txt"),
        ("echo notes > .git/info/exclude; mkdir new.txt; echo mine > new.txt/notes", "new.txt"),
        ("git rebase --exec false HEAD^ || true", "rebase"),
        ("git revert --no-commit HEAD", "revert"),
        ("git bisect start; git switch --detach HEAD^", "bisect"),
        ("touch .git/index.lock", "index.lock"),
        ("echo mine > other.txt; git add other.txt; touch .git/refs/heads/main.lock", "main.lock"),
    ],
)
async def test_whatever_is_in_the_way_is_named_and_nothing_is_touched(repo, script, cause):
    type_in(repo, script)
    before = repo.head("main"), belongings(repo)
    with pytest.raises(HerdsmanError, match=cause):
        await advance_main(repo)
    assert (repo.head("main"), belongings(repo)) == before


async def test_uncommitted_work_that_is_not_in_the_way_stays_as_it_is(repo):
    type_in(repo, "echo stashed > other.txt; git stash; echo staged > other.txt; git add .; echo edited > other.txt")
    repo.write("draft.txt")
    repo.git("config", "branch.main.mergeOptions", "--no-ff --squash --autostash")
    before = repo.git("status", "--porcelain"), repo.git("stash", "list")

    assert await advance_main(repo)
    assert repo.head() == repo.head("checked")
    assert (repo.git("status", "--porcelain"), repo.git("stash", "list")) == before
    assert (repo.git("show", ":other.txt"), repo.read("other.txt")) == ("staged", "edited\n")


@pytest.mark.parametrize(
    "script",
    [
        "git switch --create mine; echo mine > README.md",
        "git switch --detach",
        "git switch --create mine; git rebase --exec false HEAD^ || true",
    ],
)
async def test_a_target_that_the_person_has_left_moves_without_them(repo, script):
    type_in(repo, script)
    before = belongings(repo)
    assert await advance_main(repo)
    assert repo.head("main") == repo.head("checked")
    assert belongings(repo) == before


async def test_a_target_that_is_checked_out_in_another_worktree_moves_with_its_files(repo, tmp_path):
    repo.git("switch", "--create", "mine")
    repo.git("worktree", "add", tmp_path / "second", "main")
    assert await advance_main(repo)
    assert (tmp_path / "second/README.md").read_text() == "merged\n"
    assert repo.read("README.md") == "first\n"
