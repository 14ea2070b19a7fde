import json
import sys
from contextlib import closing

import psutil

from herdsman.model.errors import HerdsmanError
from tests.cluster.conftest import merge, next_launch, wait_for_reason
from tests.rig.cluster import Cable
from tests.rig.waiting import Latch, is_running, refused, until


def mid_turn(herd, manager):
    """A Lead with a commit and a draft from its first turn, and another of each from the turn that it is in."""
    lead = herd.lead(manager)
    lead.saved = lead.folder.commit("saved.txt")
    lead.folder.write("draft.txt", "saved\n")
    lead.finish()
    manager.receive("result", head=lead.saved)
    manager.resume_work(branch="work", instruction="Go on.")
    lead.receive("instruction")
    lead.unsaved = lead.folder.commit("unsaved.txt")
    lead.folder.write("draft.txt", "unsaved\n")
    return lead


def goes_on_from_what_was_saved(herd, lead):
    heir = next_launch(herd, lead)
    heir.receive("instruction", redelivered="true")
    assert str(heir.folder.path) in heir.receive("note")["text"]
    assert "Do the work." in heir.prompts[0]
    assert (heir.folder.head(), heir.folder.read("draft.txt"), heir.resumed) == (lead.saved, "saved\n", False)
    assert heir.folder.git("status", "--short", "--branch") == "## work\n?? draft.txt"
    return heir


def goes_on_in_place(herd, manager, lead):
    again = next_launch(herd, lead)
    assert not is_running(lead.pid)
    again.receive("instruction", redelivered="true")
    assert (again.folder.path, again.folder.read("draft.txt"), again.resumed) == (lead.folder.path, "unsaved\n", True)
    finish_and_merge(herd, manager, again)
    assert herd.repo.has("unsaved.txt")


def finish_and_merge(herd, manager, lead):
    herd.merge_unasked(check="test -e draft.txt")
    head = lead.folder.commit("draft.txt", "final\n")
    lead.finish()
    manager.receive("result", outcome="done", head=head)
    merge(manager, lead)
    assert not [each for each in manager.pending() if each["kind"] == "result"]


def test_a_machine_is_killed_mid_turn_and_its_work_goes_on_elsewhere(herd, manager, cluster, two):
    herd.configure("[worktrees]\nsetup = 'touch \"$HOME/set-up\"'")
    lead = mid_turn(herd, manager)
    agent, dead = herd.agent(lead), cluster.of(lead)
    dead.kill()
    until(lambda: not dead.tenants())
    wait_for_reason(herd, lead.id, f"{dead.name} is away")

    heir, helper = goes_on_from_what_was_saved(herd, lead), herd.launch_of(agent.id)
    assert cluster.of(heir) is cluster.of(helper) is not dead
    assert (helper.folder.path, (cluster.of(heir).folder / "set-up").exists()) == (heir.folder.path, True)
    assert herd.events("work.placed")[-1]["left"] == {"machine": dead.name, "worktree": str(lead.folder.path)}
    helper.receive("task", redelivered="true")
    helper.finish()
    herd.wait_status(helper, "ended")
    heir.list_agents()
    heir.receive("result")
    finish_and_merge(herd, manager, heir)


def test_a_frozen_machine_is_fenced_off_when_it_thaws_and_keeps_its_files(herd, manager, cluster, two):
    lead = mid_turn(herd, manager)
    (frozen := cluster.of(lead)).freeze()
    heir = goes_on_from_what_was_saved(herd, lead)
    frozen.thaw()
    lead.wait_gone()
    lead.url = heir.url
    with refused("denied"):
        lead.message_supervisor(message="I am back.")
    head = heir.folder.commit("heir.txt")
    heir.finish()
    manager.receive("result", head=head)
    assert not herd.repo.git("ls-tree", "work", "unsaved.txt")

    cluster.of(heir).kill()  # so the work comes back to where its old worktree still is
    manager.message_staff(branch="work", message="Go on.")
    third = next_launch(herd, lead)
    assert (cluster.of(third), third.folder.head(), third.folder.read("draft.txt")) == (frozen, head, "saved\n")
    assert (lead.folder.head(), lead.folder.read("draft.txt")) == (lead.unsaved, "unsaved\n")
    third.receive("message")
    finish_and_merge(herd, manager, third)


def test_a_worker_that_hangs_loses_its_processes_all_the_same(herd, manager, cluster):
    worker = cluster.add("north").ready()
    lead = mid_turn(herd, manager)
    worker.hang()
    lead.wait_gone()
    wait_for_reason(herd, lead.id, "waits. ")
    psutil.Process(worker.process.pid).resume()
    next_launch(herd, lead).receive("instruction", redelivered="true")


def test_the_hub_is_killed_and_then_stopped_and_the_work_goes_on_in_place(herd, manager, two):
    lead = mid_turn(herd, manager)
    herd.crash()
    (second := next_launch(herd, lead)).receive("instruction", redelivered="true")
    assert not is_running(lead.pid)
    herd.stop_hub()
    second.wait_gone()
    herd.start_hub()
    goes_on_in_place(herd, manager, lead)


def test_the_scheduler_is_restarted_and_the_work_goes_on_in_place(herd, manager, cluster, two):
    herd.cluster = cluster.settings(patience=120)
    herd.configure()
    lead = mid_turn(herd, manager)
    cluster.scheduler.kill()
    for worker in two:  # Dask ends them with their scheduler
        until(lambda worker=worker: worker.process.poll() is not None and not worker.tenants())
    cluster.scheduler.start()
    for worker in two:  # as their service manager would
        worker.start()
    goes_on_in_place(herd, manager, lead)


def test_a_dropped_link_costs_nothing_if_it_is_brief_and_no_files_if_it_is_not(herd, manager, cluster, two):
    with closing(Cable(cluster.port)) as cable:
        herd.cluster = cluster.settings(cable.port, patience=15)
        herd.configure()
        lead = mid_turn(herd, manager)
        cable.pull()
        call = lead.post("tools/call", name="message_supervisor", arguments={"message": "Once."})
        cable.is_plugged = True
        with closing(call):
            assert b"structuredContent" in call.getresponse().read()
        manager.receive("message", text="Once.")
        assert (manager.pending(), len(herd.processes), is_running(lead.pid)) == ([], 1, True)

        cable.pull()
        lead.wait_gone()
        wait_for_reason(herd, lead.id, "scheduler")
        cable.is_plugged = True
        goes_on_in_place(herd, manager, lead)


def test_a_turn_whose_work_was_not_saved_is_not_reported_as_done(herd, manager, cluster, two):
    lead = mid_turn(herd, manager)
    hook = herd.repo.remote.path / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\n{(latch := Latch(herd.root)).line}\n")
    hook.chmod(0o755)
    lead.finish("All done.")
    latch.wait()
    cluster.of(lead).kill()
    latch.release()  # its push arrives, after its death
    finish_and_merge(herd, manager, goes_on_from_what_was_saved(herd, lead))
    assert not herd.repo.has("unsaved.txt")


def test_a_check_whose_machine_dies_runs_again_and_an_idle_leads_work_is_merged_and_removed(
    herd, manager, cluster, two
):
    herd.merge_unasked(check=f'test "$MACHINE" = south || {{ {(latch := Latch(herd.root)).line}; false; }}')
    lead = herd.finished_lead(manager)
    assert cluster.of(lead) is two[0]
    manager.stop_lead(branch="work")
    manager.integrate_branch(branch="work", expected_head=lead.head)
    check = latch.wait()
    two[0].kill()
    manager.receive("integration", outcome="merged")
    assert not is_running(check)

    def is_asked():
        try:
            return manager.remove_worktree(branch="work")
        except HerdsmanError as error:
            if "is away" not in error.message:
                raise

    until(is_asked)
    approval = herd.approval()
    assert f"never saved: {lead.folder.path}, on {two[0].name}" in approval["summary"]
    assert f"only in {lead.folder.path}, on {two[0].name}" in manager.receive("note")["text"]
    herd.ask("approve", id=approval["id"])
    manager.receive("removal", outcome="removed")


def test_with_the_cluster_taken_out_of_the_settings_its_work_comes_home(herd, manager, cluster):
    cluster.add("north").ready()
    lead = mid_turn(herd, manager)
    herd.cluster = ""
    herd.configure()
    heir = goes_on_from_what_was_saved(herd, lead)
    assert (heir.folder.path in herd.repo.worktrees(), herd.work()["machine"]) == (True, None)
    finish_and_merge(herd, manager, heir)
    lead.wait_gone()


def test_work_that_comes_home_waits_for_a_place_among_the_hubs_processes(herd, manager):
    waiting = manager.delegate_work(task="Wait.", branch="work")["session"]
    own = herd.start("lead")
    herd.cluster = ""
    herd.configure("[hub]\nprocesses = 1")
    wait_for_reason(herd, waiting, "hub.processes")
    own.finish()
    herd.launch_of(waiting).receive("task")


def test_a_confirmed_removal_outlasts_a_stop_of_the_hub(herd, manager, cluster):
    cluster.add("north").ready()
    herd.configure(f"[worktrees]\nteardown = {json.dumps((latch := Latch(herd.root)).line)}")
    lead = herd.finished_lead(manager)
    herd.spawn("approve", manager.remove_worktree(branch="work")["request_id"], "--yes")
    latch.wait()
    herd.stop_hub()
    latch.release()
    herd.start_hub()
    manager.receive("removal", outcome="removed")
    assert not lead.folder.path.exists()


def test_a_setup_that_kills_each_machine_is_given_up(herd, manager, cluster):
    herd.cluster = cluster.settings(patience=120)
    herd.configure("[worktrees]\nsetup = 'kill -9 $(cat ~/pid); sleep 600'")
    worker = cluster.add("north")
    (worker.folder / "pid").write_text(str(worker.process.pid))
    manager.delegate_work(task="Do it.", branch="work")
    for _ in range(5):
        until(lambda: worker.process.poll() is not None)
        (worker.folder / "pid").write_text(str(worker.start().process.pid))
    assert "last 5 starts or turns" in manager.receive("result", outcome="failed")["text"]


def break_dask():
    sys.modules["herdsman.adapters.cluster.scheduler"] = None


def test_a_broken_install_of_dask_holds_up_only_the_work_that_needs_it(cold_herd):
    (herd := cold_herd).start_hub(break_dask)
    wait_for_reason(herd, herd.join("manager").delegate_work(task="Do it.")["session"], "Dask failed unexpectedly")
    herd.start_idle("lead")
