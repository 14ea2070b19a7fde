import pytest

from tests.rig.waiting import refused

pytestmark = pytest.mark.anywhere


def test_a_result_holds_the_text_after_the_last_tool_call_and_what_git_shows(herd, manager):
    lead = herd.lead(manager)
    lead.say("Let me look.")
    lead.use_tool("pytest")
    head = lead.folder.commit("login.py")
    lead.folder.write("scratch.txt")
    lead.finish("The form validates.")

    result = manager.receive("result", outcome="done", branch="work", head=head, session=lead.id)
    assert result["text"].splitlines() == [
        "The form validates.",
        "",
        "--- Measured by the hub in Git ---",
        "1 commit ahead of main",
        f"  {head[:7]} Write login.py",
        "Changed files: login.py",
        "Uncommitted files: scratch.txt",
        f"Merges cleanly into main, as that is now ({herd.repo.head()[:10]}).",
        f"To review: git diff {herd.repo.head()[:10]}...{head[:10]}",
    ]
    assert manager.read_evidence(ref=result["ref"])["text"] == result["text"]


def test_a_result_names_the_target_and_the_live_branches_that_it_conflicts_with(herd, manager):
    herd.finished_lead(manager, "rival", "shared.txt", "theirs\n")
    herd.finished_lead(manager, "bystander")
    lead = herd.lead(manager)
    lead.folder.commit("shared.txt", "ours\n")
    lead.folder.commit("README.md", "ours\n")
    herd.repo.commit("README.md", "the person's\n")
    lead.finish()

    text = manager.receive("result", branch="work")["text"]
    assert "Conflicts with main in: README.md" in text
    assert "Conflicts with the live branch rival in: shared.txt" in text
    assert "bystander" not in text


def test_a_report_that_starts_with_blocked_is_blocked(herd, manager):
    herd.lead(manager).finish("**BLOCKED**: which database?")
    assert manager.receive("result")["outcome"] == "blocked"


def test_a_turn_that_the_harness_cut_short_says_so(herd, manager):
    herd.lead(manager).finish("Half of", stop_reason="max_tokens")
    assert manager.receive("result")["text"].startswith("Half of\n\n[The harness cut this turn short: max_tokens.]")


def test_one_result_follows_when_more_work_came_during_the_turn(herd, manager):
    lead = herd.lead(manager)
    manager.message_staff(branch="work", message="Also the docs.")
    lead.finish("Code done.")
    lead.receive("message")
    assert manager.pending() == []

    lead.finish("Code and docs done.")
    assert manager.receive("result")["text"].startswith("Code and docs done.")
    assert manager.pending() == []


def test_a_long_result_arrives_cut_and_is_whole_in_its_ref(herd, manager):
    herd.lead(manager).finish("é" * 50_000 + " the end")
    result = manager.receive("result")
    assert "the end" not in result["text"]
    assert "Measured by the hub" in result["text"]

    whole, offset = "", 0
    while offset is not None:
        page = manager.read_evidence(ref=result["ref"], offset=offset)
        whole, offset = whole + page["text"], page["next_offset"]
    assert whole.startswith("é" * 50_000 + " the end")
    with refused("denied", "evidence-is-for-its-receivers"):
        herd.join("lead").read_evidence(ref=result["ref"])


def test_a_result_goes_out_even_when_git_cannot_be_asked(herd, manager):
    lead = herd.lead(manager)
    herd.repo.path.rename(herd.root / "unmounted")
    lead.finish("All done.")
    text = manager.receive("result", outcome="done")["text"]
    assert "All done." in text
    assert "Nothing could be measured" in text


def test_history_that_a_resumed_harness_replays_is_no_part_of_the_next_result(herd, manager):
    herd.lead(manager)
    manager.stop_lead(branch="work")
    lead = herd.launch_of(manager.resume_work(branch="work", instruction="Go on.")["session"])
    lead.receive("instruction")
    lead.finish("Finished.")
    assert manager.receive("result")["text"].startswith("Finished.")
    assert "Replayed" not in manager.read_staff_transcript(branch="work")["text"]


def test_an_ordinary_lead_sends_no_result(herd, manager):
    lead = herd.start("lead")
    lead.finish()
    herd.wait_status(lead, "idle")
    assert manager.pending() == []


@pytest.mark.slow
@pytest.mark.one_machine("it looks for the person's commit in a worktree")
def test_a_result_blames_no_live_branch_for_a_conflict_with_the_target(herd, manager):
    herd.finished_lead(manager, "outdated", "README.md", "old\n")
    mine = herd.lead(manager, "mine")
    mine.folder.commit("notes.txt", "mine\n")
    herd.repo.commit("notes.txt", "theirs\n")
    herd.repo.commit("README.md", "theirs\n")
    newer = herd.lead(manager, "newer")
    newer.folder.commit("newer.txt")
    unrelated = herd.lead(manager, "unrelated")
    unrelated.folder.git("reset", "--hard", herd.repo.git("commit-tree", "HEAD^{tree}", "-m", "Start anew"))

    for lead, conflicts in ((mine, ["Conflicts with main in: notes.txt"]), (newer, [])):
        lead.finish()
        lines = manager.receive("result", branch=lead.branch)["text"].splitlines()
        assert [line for line in lines if line.startswith("Conflicts")] == conflicts
        assert lines[-1].startswith("To review")
