import pytest


def test_a_merge_is_blocked_by_the_persons_edit_until_they_put_it_away(herd, lead, merge):
    herd.repo.write("work.txt", "mine\n")
    assert "work.txt" in merge(lead, "blocked")["text"]
    assert herd.repo.read("work.txt") == "mine\n"
    assert herd.row(lead)["status"] == "idle"

    herd.repo.git("stash", "--include-untracked")
    merge(lead)


def test_the_target_stays_the_branch_that_the_work_was_delegated_from(herd, manager, lead, request_merge, latch):
    herd.merge_unasked(check=latch.line)
    before = herd.repo.head()
    request_merge(lead)
    latch.wait()
    herd.repo.git("switch", "--create", "mine")
    latch.release()

    manager.receive("integration", outcome="merged")
    assert (herd.repo.head("main^2"), herd.repo.head("mine")) == (lead.head, before)
    assert not herd.repo.has("work.txt")


def test_a_target_that_is_renamed_during_the_check_is_not_made_again(herd, manager, lead, request_merge, latch):
    herd.merge_unasked(check=latch.line)
    request_merge(lead)
    latch.wait()
    herd.repo.git("branch", "--move", "trunk")
    latch.release()

    assert "main no longer exists" in manager.receive("integration", outcome="blocked")["text"]
    assert herd.repo.branches() == ["trunk", "work"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[user]\nuseConfigOnly = true", "user.email"),
        ("[user]\nname = T\nemail = t@example.invalid\n[commit]\ngpgsign = true\n[gpg]\nprogram = false", "sign"),
    ],
    ids=["no identity", "signing fails"],
)
def test_a_commit_that_cannot_be_made_as_the_person_blocks_the_merge(herd, lead, merge, settings, cause):
    (herd.root / ".gitconfig").write_text(settings)
    assert cause in merge(lead, "blocked")["text"]
    assert not herd.repo.has("work.txt")
