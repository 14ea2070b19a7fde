import shutil

import pytest

from tests.rig.repo import Repo

pytestmark = pytest.mark.slow


def move(herd, name="moved é"):
    herd.repo = Repo(herd.repo.path.rename(herd.root / name), herd.environment)


def warnings(herd, folder):
    return "\n".join(herd.ask("status", folder=str(folder))["warnings"])


def test_work_follows_a_target_through_its_renames_and_not_to_a_copy(herd, manager):
    herd.merge_unasked(target="main")
    lead = herd.lead(manager)
    for arguments in (("--move", "main", "master"), ("--move", "master", "trunk"), ("--copy", "trunk", "a-copy")):
        herd.repo.git("branch", *arguments)
    lead.folder.commit("work.txt")
    lead.finish()
    assert "main is gone. trunk takes its place" in manager.receive("note")["text"]
    assert "Merges cleanly into trunk" in manager.receive("result")["text"]
    assert herd.land(manager, lead) == "merged"
    assert herd.lead(manager, "next").folder.has("work.txt")


def test_status_says_that_a_target_is_gone_until_another_is_named(herd, manager):
    lead = herd.finished_lead(manager)
    manager.integrate_branch(branch="work", expected_head=lead.head)
    herd.repo.git("switch", "--create", "other")
    herd.repo.git("branch", "--delete", "main")
    assert "main no longer exists" in warnings(herd, herd.repo.path)
    herd.merge_unasked(target="other")
    herd.ask("approve", id=herd.approval()["id"])
    manager.receive("integration", outcome="blocked")  # the approval was for main
    assert warnings(herd, herd.repo.path) == ""
    assert herd.land(manager, lead) == "merged"


def test_a_command_in_the_new_place_brings_along_the_work_and_the_trust(herd, manager):
    herd.repo.commit(".herdsman/config.toml", '[integration]\nmode = "auto"\ncheck = "test -f work.txt"\n')
    herd.cli("trust", "--yes")
    lead, old = herd.lead(manager), herd.repo.path
    move(herd)
    assert f"{old} is gone" in warnings(herd, herd.root)
    assert warnings(herd, herd.repo.path) == ""
    lead.folder.commit("work.txt")
    lead.finish()
    assert "Merges cleanly" in manager.receive("result")["text"]
    assert herd.land(manager, lead) == "merged"
    assert herd.repo.has("work.txt")
    assert herd.row(manager)["folder"] == str(herd.repo.path)


def test_a_repair_is_enough_and_a_managed_manager_starts_anew_in_the_new_place(herd):
    manager = herd.start("manager")
    lead = herd.lead(manager)
    herd.let_wait(manager)
    move(herd)
    herd.repo.git("worktree", "repair")
    lead.folder.commit("work.txt")
    lead.finish()
    manager = herd.launch_of(manager.id)
    assert manager.folder.path == herd.repo.path
    assert "Merges cleanly" in manager.receive("result")["text"]


def test_a_copy_takes_no_work_from_the_repository(herd, manager):
    herd.lead(manager)
    copy = Repo(shutil.copytree(herd.repo.path, herd.root / "copy"), herd.environment)
    assert herd.join("manager", copy).list_staff()["work"] == []
    assert herd.work()["project"] == str(herd.repo.path)
