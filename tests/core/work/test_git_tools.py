"""Hooks, filters and submodules, in the hub's own Git commands and in new worktrees."""

import shutil

import pytest

from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.worktrees import Worktrees
from tests.rig.repo import Repo
from tests.rig.waiting import refused


def remove(herd, manager, lead):
    herd.ask("approve", id=manager.remove_worktree(branch=lead.branch)["request_id"])
    assert not lead.folder.path.exists()


@pytest.fixture
def with_submodule(herd):
    herd.repo.git("config", "--global", "protocol.file.allow", "always")
    herd.repo.add_submodule(herd.new_repo("library"))
    herd.configure('[worktrees]\nsetup = "git submodule update --init"')


@pytest.mark.slow
def test_hooks_get_the_latest_environment_of_their_own_project_and_nothing_of_the_hubs(cold_herd):
    herd, shell, log = cold_herd, dict(cold_herd.environment), cold_herd.root / "log"
    herd.environment["FIRST"] = "leaked"
    herd.start_hub()
    herd.merge_unasked()
    for name in ("post-checkout", "post-merge"):
        herd.repo.hook(name, f"echo {name} $SHELL_NAME $FIRST $GIT_NAMESPACE >> {log}")
    of_a_hook = {"GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere/index", "GIT_NAMESPACE": "other"}
    manager = herd.join("manager", environment=shell | of_a_hook | {"SHELL_NAME": "second"})
    herd.join("manager", herd.new_repo("other"), environment=shell | {"SHELL_NAME": "another project's"})
    herd.join("lead", environment=shell)
    lead = herd.finished_lead(manager)

    herd.ask("run", folder=str(herd.repo.path), environment=shell | {"SHELL_NAME": "third"})
    assert herd.land(manager, lead) == "merged"
    assert log.read_text().splitlines() == ["post-checkout second", "post-merge third"]


@pytest.mark.slow
def test_a_filter_that_only_the_managers_path_has_is_found_after_a_restart_too(herd):
    tools = herd.root / "tools"
    tools.mkdir()
    (tools / "shout").write_text("#!/bin/sh\ntr a-z A-Z\n")
    (tools / "shout").chmod(0o755)
    herd.repo.commit(".gitattributes", "README.md filter=shout\n")
    for key, value in {"smudge": "shout", "clean": "tr A-Z a-z", "required": "true"}.items():
        herd.repo.git("config", f"filter.shout.{key}", value)
    manager = herd.join("manager", environment=herd.environment | {"PATH": f"{tools}:{herd.environment['PATH']}"})
    assert herd.finished_lead(manager).folder.read("README.md") == "FIRST\n"

    herd.crash()
    assert herd.lead(manager, "more").folder.read("README.md") == "FIRST\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
def test_encrypted_files_are_plain_for_the_lead_and_the_check_and_land_encrypted(herd, manager):
    herd.repo.git("crypt", "init")
    herd.repo.commit(".gitattributes", "*.yml filter=git-crypt\n")
    herd.repo.commit("old.yml", "blue\n")
    herd.repo.hook("post-checkout", f"echo $2 $3 $(cat old.yml) >> {herd.root / 'log'}")
    herd.merge_unasked(check="grep blue old.yml && grep green new.yml")
    lead = herd.finished_lead(manager, file="new.yml", text="green\n")
    assert herd.repo.read("../log") == f"{herd.repo.head()} 1 blue\n"

    assert herd.land(manager, lead) == "merged"
    assert herd.repo.git("grep", "--files-with-matches", "GITCRYPT", "main").split() == ["main:new.yml", "main:old.yml"]
    remove(herd, manager, lead)
    assert herd.repo.has(".git/git-crypt/keys/default")


@pytest.mark.slow
def test_a_lead_commits_with_ignored_hooks_and_the_settings_of_the_primary_checkout(herd, manager):
    herd.repo.write(".husky/_/.gitignore", "*\n")
    herd.repo.write(".husky/_/commit-msg", '#!/bin/sh\necho Hooked > "$1"\n')
    (herd.repo.path / ".husky/_/commit-msg").chmod(0o755)
    herd.repo.git("config", "core.hooksPath", ".husky/_")
    herd.repo.git("config", "extensions.worktreeConfig", "true")
    herd.repo.git("config", "--worktree", "user.name", "Worker")
    herd.repo.write("../work.inc", "[user]\nemail = work@example.invalid\n")
    herd.repo.git("config", "--global", "includeIf.gitdir:~/repo/.path", "work.inc")

    lead = herd.finished_lead(manager)
    assert lead.folder.git("log", "-1", "--format=%s %an %ae") == "Hooked Worker work@example.invalid"


@pytest.mark.anyio
async def test_the_checkout_hook_is_blamed_only_for_its_own_failure(repo, tmp_path):
    worktrees = Worktrees(repo.path)
    repo.hook("post-checkout", "exit 1")
    with refused("unavailable", "`post-checkout` hook failed"):
        await worktrees.add_detached(tmp_path / "taken", repo.head(), hooks=True)

    repo.commit(".gitattributes", "* filter=broken\n")
    repo.git("config", "filter.broken.required", "true")
    repo.git("config", "filter.broken.smudge", "false")
    for name, cause in (("taken", "already exists"), ("free", "filter broken failed")):
        with pytest.raises(GitError, match=cause) as raised:
            await worktrees.add_detached(tmp_path / name, repo.head(), hooks=True)
        assert "post-checkout" not in raised.value.message


@pytest.mark.slow
@pytest.mark.usefixtures("with_submodule")
def test_a_worktree_can_be_removed_once_its_submodules_commit_is_pushed(herd, manager):
    lead = herd.finished_lead(manager)
    (library := Repo(lead.folder.path / "library", herd.environment)).commit("fix.txt")
    lead.folder.git("commit", "--all", "--message", "Use the fix")
    with refused("unsafe", "submodule library", library.head()[:12]):
        manager.remove_worktree(branch="work")

    library.git("push", "origin", "HEAD:refs/heads/fix")
    remove(herd, manager, lead)
    assert herd.repo.has("library/README.md")


@pytest.mark.slow
@pytest.mark.usefixtures("with_submodule")
def test_a_submodules_commit_outlasts_a_worktree_that_was_deleted_by_hand(herd, manager):
    lead = herd.finished_lead(manager)
    fix = Repo(lead.folder.path / "library", herd.environment).commit("fix.txt")
    shutil.rmtree(lead.folder.path)
    with refused("unsafe", fix[:12], "git worktree prune"):
        manager.remove_worktree(branch="work")

    herd.repo.git("worktree", "prune")
    with refused("retired"):
        manager.remove_worktree(branch="work")
