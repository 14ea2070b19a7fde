import shutil
from contextlib import closing

import pytest

from tests.rig.waiting import is_running, refused, until


@pytest.mark.slow
@pytest.mark.parametrize("git_dies_too", [False, True])
@pytest.mark.parametrize("hook", ["reference-transaction", "post-checkout"])
def test_a_crash_while_a_worktree_is_cut_ends_with_one_worktree_and_one_lead(herd, manager, latch, hook, git_dies_too):
    herd.repo.hook(hook, latch.line)
    with closing(manager.post("tools/call", name="delegate_work", arguments={"task": "Do it.", "branch": "work"})):
        held = herd.crash_at(latch, git_dies_too=git_dies_too)

    lead = herd.launch_of()
    assert lead.receive("task")["text"] == "Do it."
    assert lead.folder.git("status", "--porcelain", "--branch") == "## work"
    assert herd.repo.worktrees()[1:] == list(herd.home.worktrees.glob("*/*")) == [lead.folder.path]
    assert len(herd.events("work.started")) == 1
    assert not is_running(held)


def test_a_cut_that_cannot_be_finished_after_a_crash_is_undone_and_waits(herd, manager, latch):
    herd.repo.hook("post-checkout", f"{latch.line}; exit 1")
    with closing(manager.post("tools/call", name="delegate_work", arguments={"task": "Do it.", "branch": "work"})):
        herd.crash_at(latch)

    manager.receive("session-status", branch="work", outcome="stalled")
    assert manager.cancel_work(branch="work")["state"] == "retired"
    assert (herd.repo.branches(), herd.repo.worktrees()) == (["main"], [herd.repo.path])


def test_a_crash_during_setup_ends_that_setup_and_runs_it_again(herd, manager, latch):
    herd.configure(f'[worktrees]\nsetup = "{latch.line}; echo done >> setups"')
    manager.delegate_work(task="Do it.", branch="work")
    orphan = latch.wait()
    herd.crash()
    until(lambda: latch.wait() != orphan)
    assert not is_running(orphan)

    latch.release()
    lead = herd.launch_of()
    lead.receive("task")
    assert lead.folder.read("setups") == "done\n"


def crash_during_removal(herd, manager, latch):
    lead = herd.finished_lead(manager)
    herd.repo.hook("reference-transaction", latch.line)
    herd.spawn("approve", manager.remove_worktree(branch="work")["request_id"], "--yes")
    latch.wait()
    herd.kill_hub()
    latch.release()
    return lead


@pytest.mark.slow
@pytest.mark.parametrize("git_had_finished", [False, True])
def test_a_crash_during_a_removal_ends_with_it_done_and_reported_once(herd, manager, latch, git_had_finished):
    lead = crash_during_removal(herd, manager, latch)
    if git_had_finished:
        herd.repo.git("worktree", "remove", lead.folder.path)
    herd.start_hub()

    assert manager.receive("removal")["outcome"] == "removed"
    assert manager.pending() == []
    assert herd.repo.worktrees() == [herd.repo.path]
    assert herd.repo.git("for-each-ref", "--format=%(objectname)", "refs/herdsman/retired") == lead.head


@pytest.mark.slow
def test_a_removal_that_a_crash_put_off_spares_what_was_written_since(herd, manager, latch):
    lead = crash_during_removal(herd, manager, latch)
    lead.folder.write("draft.txt")
    herd.start_hub()

    assert manager.receive("removal")["outcome"] == "unsafe"
    assert lead.folder.has("draft.txt")
    assert manager.resume_work(branch="work", instruction="Commit the draft.")["relaunched"]


def start_with_a_git_that_dies(herd, command, last_act="true"):
    """The first such command does only that, and is killed. `$last` is its last argument."""
    (armed := herd.root / "armed").touch()
    dying = f"rm '{armed}'; for last; do :; done; {last_act}; kill -9 $$"
    (git := herd.root / "bin/git").parent.mkdir()
    git.write_text(
        f"#!/bin/sh\ncase \"$*\" in *'{command}'*) if [ -e '{armed}' ]; then {dying}; fi; esac\n"
        f"exec '{shutil.which('git')}' \"$@\"\n"
    )
    git.chmod(0o755)
    herd.environment["PATH"] = f"{git.parent}:{herd.environment['PATH']}"
    herd.start_hub()
    return herd.join("manager")


def test_a_cut_that_is_killed_leaves_no_helper_and_is_undone_though_that_is_killed_too(cold_herd):
    herd, helper = cold_herd, cold_herd.root / "helper"
    manager = start_with_a_git_that_dies(herd, "worktree remove")
    herd.repo.hook("post-checkout", f"echo $$ > '{helper}'; rm \"$0\"; kill -9 $PPID; exec sleep 600")
    with refused("unavailable"):
        manager.delegate_work(task="Work.", branch="work")
    until(lambda: not is_running(int(helper.read_text())))
    assert (herd.repo.worktrees(), herd.repo.branches()) == ([herd.repo.path], ["main"])


@pytest.mark.slow
def test_a_removal_that_is_killed_with_nothing_left_to_delete_is_done(cold_herd):
    manager = start_with_a_git_that_dies(cold_herd, "worktree remove", 'rm -r "$last"')
    cold_herd.finished_lead(manager)
    cold_herd.ask("approve", id=manager.remove_worktree(branch="work")["request_id"])
    manager.receive("removal", outcome="removed")


@pytest.mark.parametrize("hub_dies_too", [False, True])
@pytest.mark.parametrize("deleted", ["work.txt", "work.txt .git"])
@pytest.mark.slow
def test_a_removal_that_is_killed_half_way_leaves_no_half_worktree(cold_herd, deleted, hub_dies_too):
    herd = cold_herd
    last_act = f'cd "$last"; rm {deleted}' + "; kill -9 $PPID" * hub_dies_too
    lead = herd.finished_lead(manager := start_with_a_git_that_dies(herd, "worktree remove", last_act))
    with refused("unavailable"):
        herd.ask("approve", id=manager.remove_worktree(branch="work")["request_id"])

    if hub_dies_too:
        until(lambda: not herd.home.is_held())
        herd.start_hub()
    else:
        manager.receive("removal", outcome="unsafe")
        assert (lead.folder.read("work.txt"), lead.folder.git("status", "--porcelain")) == ("text\n", "")
        herd.ask("approve", id=manager.remove_worktree(branch="work")["request_id"])
    manager.receive("removal", outcome="removed")
    assert not lead.folder.path.exists()
