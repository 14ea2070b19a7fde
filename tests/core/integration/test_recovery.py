import pytest

from tests.rig.waiting import is_running, until


def assert_merged_once(herd, manager, lead):
    message = manager.receive("integration")
    assert message["outcome"] == "merged", message["text"]
    assert manager.pending() == []
    assert herd.repo.git("rev-list", "--count", "--first-parent", "main") == "2"
    assert herd.repo.has("work.txt")
    assert herd.repo.git("status", "--porcelain") == ""
    assert set(herd.repo.worktrees()) == {herd.repo.path, lead.folder.path, *herd.home.scratch.iterdir()}


@pytest.mark.slow
def test_a_crash_during_the_check_ends_that_check_and_runs_it_again(herd, manager, lead, request_merge, latch):
    herd.merge_unasked(check=f"test ! -e litter && touch litter && {latch.line}")
    request_merge(lead)
    orphan = latch.wait()
    herd.crash()
    until(lambda: latch.wait() != orphan)
    assert not is_running(orphan)

    latch.release()
    assert_merged_once(herd, manager, lead)


@pytest.mark.slow
def test_a_hub_that_is_stopped_ends_its_check_and_the_next_carries_on(herd, manager, lead, request_merge, latch):
    herd.merge_unasked(check=latch.line)
    request_merge(lead)
    check = latch.wait()
    herd.stop_hub()
    assert not is_running(check)

    latch.release()
    herd.start_hub()
    assert_merged_once(herd, manager, lead)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hook", "when", "git_dies_too"),
    [
        pytest.param("post-checkout", "true", True, id="cutting the scratch worktree"),
        pytest.param("reference-transaction", "grep -q refs/heads/main", False, id="Git goes on"),
        pytest.param("reference-transaction", "grep -q refs/heads/main", True, id="the files moved, not the branch"),
        pytest.param("post-merge", "true", True, id="the branch moved"),
    ],
)
def test_a_crash_while_git_is_at_work_merges_once(herd, manager, lead, request_merge, latch, hook, when, git_dies_too):
    herd.merge_unasked(check="true", strategy="squash")
    herd.repo.hook(hook, f"if {when}; then {latch.line}; fi")
    request_merge(lead)
    held = herd.crash_at(latch, git_dies_too=git_dies_too)

    assert_merged_once(herd, manager, lead)
    assert not is_running(held)


@pytest.mark.slow
def test_files_that_a_crash_left_half_merged_are_put_back_by_the_next_hub(herd, manager, lead, request_merge, latch):
    herd.repo.hook("reference-transaction", f"if grep -q refs/heads/main; then {latch.line}; exit 1; fi")
    request_merge(lead)
    herd.crash_at(latch, git_dies_too=True)
    manager.receive("integration", outcome="blocked")
    assert herd.repo.git("status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.parametrize("cut", ["pause", "stop"])
def test_a_merge_that_hangs_gives_way_and_leaves_the_checkout_whole(herd, manager, lead, request_merge, latch, cut):
    herd.repo.hook("reference-transaction", f"if [ $1 = prepared ] && grep -q refs/heads/main; then {latch.line}; fi")
    request_merge(lead)
    hook = latch.wait()
    herd.skip(20)
    assert "`git merge` is taking long" in herd.ask("status")["warnings"][0]
    herd.ask("pause") if cut == "pause" else herd.stop_hub()
    assert (is_running(hook), herd.repo.git("status", "--porcelain")) == (False, "")

    latch.release()
    herd.ask("resume") if cut == "pause" else herd.start_hub()
    manager.receive("integration", outcome="merged")
