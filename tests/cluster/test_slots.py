from tests.cluster.conftest import next_launch, wait_for_reason
from tests.rig.herd import Herd
from tests.rig.waiting import until


def test_work_waits_for_a_machine_and_then_for_a_slot_and_says_why(herd, manager, cluster):
    first = manager.delegate_work(task="One.", branch="one")
    assert "worktree" not in first
    wait_for_reason(herd, first["session"], "no machine")
    assert (herd.work("one")["machine"], herd.work("one")["worktree"]) == ("cluster", None)
    worker = cluster.add("north")
    (lead := herd.launch_of(first["session"])).receive("task")
    lead.branch, agent = "one", herd.agent(lead)  # which takes no slot
    assert (agent.folder.path, herd.row(agent)["machine"]) == (lead.folder.path, worker.name)

    second, third = (manager.delegate_work(task="More.", branch=branch)["session"] for branch in ("two", "three"))
    herd.let_wait(lead)
    wait_for_reason(herd, second, "all in the cluster are taken")
    wait_for_reason(herd, third, "all in the cluster are taken")
    agent.finish()
    lead.receive("result")
    lead.finish()
    (other := herd.launch_of(second)).receive("task")
    lead.wait_gone()

    manager.stop_lead(branch="three")
    manager.resume_work(branch="one", instruction="More.")
    wait_for_reason(herd, lead.id, f"on {worker.name}, where its worktree is")
    other.finish()
    assert next_launch(herd, lead).resumed
    assert len(herd.processes) == 4


def test_two_hubs_share_the_slots_and_not_their_processes(herd, manager, cluster, tmp_path):
    cluster.add("north", slots=2).ready()
    lead = herd.lead(manager)
    (root := tmp_path.resolve() / "other").mkdir()
    with Herd(root, herd.cluster) as other:
        other.start_hub()
        theirs = other.lead(their_manager := other.join("manager"))
        assert theirs.folder.path != lead.folder.path
        waiting = manager.delegate_work(task="Wait.", branch="next")["session"]
        wait_for_reason(herd, waiting, "waits for a slot")
        their_manager.stop_lead(branch="work")
        herd.launch_of(waiting).receive("task")
    lead.finish()
    manager.receive("result", outcome="done")


def test_the_cap_on_the_hubs_own_processes_does_not_count_them(herd, manager, cluster):
    cluster.add("north", slots=2).ready()
    herd.configure("[hub]\nprocesses = 1")
    own = herd.start("lead")
    ports = {herd.lead(manager, branch).environment["HERDSMAN_PORT"] for branch in ("one", "two")}
    assert (len(ports), herd.row(own)["machine"]) == (2, None)


def test_each_role_and_the_check_go_only_where_the_settings_say(herd, manager, cluster):
    worker = cluster.add("north").ready()
    herd.cluster = cluster.settings(roles=["reviewer"], checks=False)
    herd.merge_unasked(review=True, check='test -z "$MACHINE"')
    lead = herd.finished_lead(manager)
    assert lead.folder.path in herd.repo.worktrees()
    manager.integrate_branch(branch="work", expected_head=lead.head)
    reviewer = herd.launch_of()
    diff = reviewer.receive("task")["text"].split("`")[1]
    assert (cluster.of(reviewer), reviewer.folder.head()) == (worker, lead.head)
    assert "work.txt" in reviewer.folder.git(*diff.split()[1:])
    reviewer.finish("VERDICT: PASS")
    manager.receive("integration", outcome="merged")
    until(lambda: not reviewer.folder.path.exists())
