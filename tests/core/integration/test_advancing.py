import os
import subprocess

import anyio
import pytest

from herdsman.adapters.git.fast_forward import PartlyMergedError, undo_interrupted
from herdsman.adapters.git.repository import Repository
from herdsman.core.integration.target_branch import advance
from herdsman.model.errors import HerdsmanError, TransientError

pytestmark = pytest.mark.anyio

LOCK_MAIN = "touch .git/refs/heads/main.lock || touch .git/reftable/tables.list.lock"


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
    files = {path: (path.lstat().st_mode, path.is_file() and path.read_text()) for path in paths}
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
        (f"echo mine > other.txt; git add other.txt; {LOCK_MAIN}", "main.lock|cannot lock references"),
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


@pytest.fixture
def reshaped(repo):
    """`checked` changes files in every way, and the person has work of their own. `z.csv` is written last."""
    type_in(
        repo,
        """
        git merge checked
        mkdir was-folder real; for name in was-folder/a real/a was-file moved tool z.csv; do echo $name > $name; done
        ln -s real was-link; ln -s moved link; git add .; git commit -m Before
        git switch -C checked
        git rm -r was-folder was-file was-link link real; git mv moved 'moved *'; chmod +x tool; ln -s tool link
        mkdir -p was-file was-link deep/er; ln -s deep real
        for name in was-folder was-file/a was-link/a deep/er/a deep/a README.md z.csv; do echo new > $name; done
        echo new > "$(printf 'caf\\351')"; git add .; git commit -m After
        git switch main
        echo staged > other.txt; git add .; echo edited > other.txt; echo draft > 'moved away'; rm new.txt
        echo '*.csv filter=big' > .git/info/attributes; git config filter.big.clean cat
        """,
    )
    return repo


def smudge(repo, script):
    repo.git("config", "filter.big.smudge", script)
    repo.git("config", "filter.big.required", "true")


def before_the_branch_moves(repo, script):
    repo.hook("reference-transaction", f"if [ $1 = prepared ] && grep -q refs/heads/main; then {script}; fi")


def mend(repo):
    smudge(repo, "cat")
    repo.hook("reference-transaction", "true")


async def assert_merges_after_all(repo):
    mine = repo.git("status", "--porcelain")
    mend(repo)
    assert await advance_main(repo)
    assert (repo.head(), repo.git("status", "--porcelain")) == (repo.head("checked"), mine)
    assert not repo.has(".git/herdsman-backup")


@pytest.mark.parametrize(
    ("fault", "script"),
    [
        pytest.param(smudge, "false", id="a filter fails, for the old file too"),
        pytest.param(smudge, "kill -KILL $PPID", id="Git is killed among the files"),
        pytest.param(smudge, "printf ne > README.md; : > deep/a; false", id="files are cut short"),
        pytest.param(before_the_branch_moves, "exit 1", id="a hook refuses"),
        pytest.param(before_the_branch_moves, "kill -KILL $PPID", id="Git is killed at the branch"),
    ],
)
async def test_a_merge_that_fails_half_way_is_undone_and_can_be_made_again(reshaped, fault, script):
    before = belongings(reshaped)
    fault(reshaped, script)
    with pytest.raises(HerdsmanError, match="`git merge`") as raised:
        await advance_main(reshaped)
    assert raised.type is not PartlyMergedError
    assert belongings(reshaped) == before
    await assert_merges_after_all(reshaped)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [smudge, before_the_branch_moves])
async def test_a_merge_that_hangs_can_be_cancelled_and_is_undone(reshaped, latch, fault):
    before = belongings(reshaped)
    fault(reshaped, latch.line)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(advance_main, reshaped)
        await anyio.to_thread.run_sync(latch.wait)
        tasks.cancel_scope.cancel()
    assert belongings(reshaped) == before
    await assert_merges_after_all(reshaped)


async def test_an_edit_that_the_person_made_during_a_failed_merge_stays_and_is_named(repo):
    before_the_branch_moves(repo, "echo mine >> README.md; echo mine > docs/notes; exit 1")
    with pytest.raises(PartlyMergedError, match=r"edits: README\.md\."):
        await advance_main(repo)
    assert repo.read("README.md") == "merged\nmine\n"
    assert repo.git("status", "--porcelain", "-uall").split() == ["M", "README.md", "??", "docs/notes"]


async def test_an_undo_that_fails_is_finished_later(repo):
    before = belongings(repo)
    before_the_branch_moves(repo, "touch .git/index.lock; exit 1")
    with pytest.raises(TransientError, match="holds a part of a merge"):
        await advance_main(repo)
    await undo_interrupted(repo.path / ".git")
    assert belongings(repo) == before


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
async def test_a_folder_that_cannot_be_written_is_named_and_nothing_is_touched(reshaped):
    (reshaped.path / "real").chmod(0o555)
    before = belongings(reshaped)
    with pytest.raises(HerdsmanError, match="real is not writable"):
        await advance_main(reshaped)
    assert belongings(reshaped) == before
