import pytest

from herdsman.adapters.git.location import locate
from tests.rig.repo import Repo
from tests.rig.waiting import refused, until


def clone(herd, name, *options):
    herd.repo.git("clone", *options, herd.repo.path.as_uri(), herd.root / name)
    return Repo(herd.root / name, herd.environment)


def with_another_default_branch(herd):
    return herd.new_repo("other", branch="trunk")


def with_spaces_and_accents(herd):
    return herd.new_repo("mes projets/café ☕")


def shallow(herd):
    herd.repo.commit("second.txt")
    return clone(herd, "shallow", "--depth=1")


def bare_with_worktrees(herd):
    clone(herd, "bare.git", "--bare").git("worktree", "add", herd.root / "checkout", "main")
    return Repo(herd.root / "checkout", herd.environment)


def with_its_git_folder_elsewhere(herd):
    return clone(herd, "checkout", f"--separate-git-dir={herd.root / 'elsewhere'}")


def with_a_submodule(herd):
    herd.repo.add_submodule(herd.new_repo("library"))
    return herd.repo


def that_is_a_submodule(herd):
    return Repo(with_a_submodule(herd).path / "library", herd.environment)


def with_tags_named_like_the_branches(herd):
    herd.repo.git("tag", "main")
    herd.repo.git("tag", "work")
    herd.repo.commit("second.txt")
    return herd.repo


def with_worktrees_behind_a_symlink(herd):
    (herd.root / "big disk").mkdir()
    herd.home.worktrees.symlink_to(herd.root / "big disk")
    return herd.repo


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        with_another_default_branch,
        with_spaces_and_accents,
        shallow,
        bare_with_worktrees,
        with_its_git_folder_elsewhere,
        with_a_submodule,
        that_is_a_submodule,
        with_tags_named_like_the_branches,
        with_worktrees_behind_a_symlink,
    ],
)
def test_work_is_delegated_checked_merged_and_removed_in_a_repository(herd, make):
    repo = make(herd)
    start, worktrees = repo.head(), repo.worktrees()
    herd.merge_unasked(check="test -e 'déjà vu.txt'")
    manager = herd.join("manager", repo)
    lead = herd.finished_lead(manager, file="déjà vu.txt")
    assert lead.folder.head("HEAD^") == start

    manager.integrate_branch(branch="work", expected_head=lead.head)
    assert "is merged" in manager.receive("integration")["text"]
    assert repo.head("HEAD^2") == lead.head
    assert repo.git("status", "--porcelain") == ""

    herd.ask("approve", id=manager.remove_worktree(branch="work")["request_id"])
    until(lambda: repo.worktrees() == worktrees)


@pytest.mark.anyio
@pytest.mark.parametrize("make", [with_spaces_and_accents, bare_with_worktrees, that_is_a_submodule])
@pytest.mark.usefixtures("repo")
async def test_every_worktree_subfolder_and_symlink_names_the_same_project(cold_herd, make):
    repo, root = make(cold_herd), cold_herd.root
    repo.write("deep/file.txt")
    repo.git("worktree", "add", root / "linked")
    (root / "link").symlink_to(repo.path)

    [location] = {await locate(folder) for folder in (repo.path, repo.path / "deep", root / "linked", root / "link")}
    assert location.root == repo.path


def test_a_repository_with_no_commit_is_told_to_make_one(herd, manager):
    herd.repo.git("update-ref", "-d", "refs/heads/main")
    with refused("invalid_argument", "first commit"):
        manager.delegate_work(task="Do it.")
    assert herd.ask("status", all=True)["assignments"] == []


def test_a_detached_primary_checkout_needs_a_target_that_exists(herd, manager):
    main = herd.repo.head()
    herd.repo.git("switch", "--detach")
    herd.repo.commit("experiment.txt")
    with refused("conflict", "detached", "`target`"):
        manager.delegate_work(task="Do it.")
    herd.merge_unasked(target="mian")
    with refused("not_found", "mian", "main"):
        manager.delegate_work(task="Do it.")
    herd.merge_unasked(target="main")
    assert herd.lead(manager).folder.head() == main


def test_a_failing_checkout_hook_is_quoted_and_only_what_was_made_is_undone(herd, manager):
    herd.repo.git("branch", "existing")
    herd.repo.hook("post-checkout", "echo git-lfs was not found >&2; exit 2")
    for branch in ("new", "existing"):
        with refused("unavailable", "git-lfs was not found"):
            manager.delegate_work(task="Do it.", branch=branch)

    assert herd.repo.branches() == ["existing", "main"]
    assert herd.repo.worktrees() == [herd.repo.path]
    assert list(herd.home.worktrees.glob("*/*")) == []
    assert herd.ask("status", all=True)["assignments"] == []


@pytest.mark.slow
def test_projects_and_branches_with_like_names_never_share_a_worktree(herd, manager):
    namesake = herd.join("manager", herd.new_repo("elsewhere/repo"))
    doomed, *others = herd.lead(manager, "a/b"), herd.lead(manager, "a-b"), herd.lead(namesake, "a/b")

    herd.ask("approve", id=manager.remove_worktree(branch="a/b")["request_id"])
    assert not doomed.folder.path.exists()
    assert [lead.folder.git("branch", "--show-current") for lead in others] == ["a-b", "a/b"]
