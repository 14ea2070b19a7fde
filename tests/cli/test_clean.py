import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import refused


def merged_lead(herd, manager, branch):
    lead = herd.finished_lead(manager, branch)
    herd.repo.git("merge", "--quiet", "--no-edit", branch)
    return lead


@pytest.mark.slow
def test_it_removes_only_merged_work_that_is_finished_and_loses_nothing(herd, manager):
    done, dirty, busy, astray = (merged_lead(herd, manager, name) for name in ("done", "dirty", "busy", "astray"))
    herd.finished_lead(manager, "unmerged")
    dirty.folder.write("notes.txt")
    herd.ask("say", session=busy.id, text="One more thing.")
    astray.folder.git("switch", "--quiet", "--create", "elsewhere")
    astray.folder.commit("more.txt")
    manager.remove_worktree(branch="done")
    with refused("invalid_argument", "--yes"):
        herd.cli("clean")
    assert done.folder.path.exists()

    cleaned = herd.cli("clean", "--yes")
    kept = {row["branch"]: row["reason"] for row in cleaned["kept"]}
    assert (cleaned["removed"], list(kept)) == (["done"], ["dirty", "busy", "astray"])
    assert ("notes.txt" in kept["dirty"], "at work" in kept["busy"]) == (True, True)
    assert (len(herd.repo.worktrees()), "done" in herd.repo.branches()) == (5, True)
    assert (manager.receive("removal")["outcome"], herd.ask("approvals")["approvals"]) == ("removed", [])


@pytest.mark.slow
def test_it_keeps_a_paused_lead_that_has_yet_to_read_the_persons_words(herd, manager):
    merged_lead(herd, manager, "work")
    herd.ask("stop", session="work")
    herd.ask("say", session="work", text="One more thing.")
    assert "work unread" in herd.cli("clean", "--yes")["kept"][0]["reason"]


@pytest.mark.slow
def test_one_yes_covers_all_but_for_what_changed_after_it_was_shown(herd, manager, terminal):
    herd.repo.commit(".gitignore", "*.log\n")
    first, second = (merged_lead(herd, manager, branch) for branch in ("first", "second"))
    first.folder.write("old.log")
    clean = herd.spawn("clean", stdin=terminal.theirs, stderr=terminal.theirs)
    terminal.wait_for("Remove 2 worktrees?")
    second.folder.commit("late.txt")
    terminal.type("y")
    ended = outcome_of(clean)
    assert (ended.returncode, first.folder.path.exists(), second.folder.has("late.txt")) == (1, False, True)
    assert ("old.log" in terminal.screen, "Kept second. second has a new commit" in ended.stdout) == (True, True)


@pytest.mark.slow
def test_it_keeps_to_this_project_unless_told_and_is_the_persons_alone(herd, manager):
    merged_lead(herd, manager, "work")
    other = herd.new_repo("other").path
    assert herd.shell("clean", cwd=other).stdout == "No merged work has a worktree left.\n"
    with refused("denied"):
        herd.cli("clean", "--yes", env={"HERDSMAN_TOKEN": manager.token})
    assert herd.cli("clean", "--all", "--yes", cwd=other)["removed"] == ["work"]
