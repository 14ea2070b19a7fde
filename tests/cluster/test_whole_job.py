import json

from tests.rig.herd import outcome_of
from tests.rig.waiting import until


def test_two_machines_take_a_goal_to_a_merge_and_a_confirmed_removal(herd, cluster, two):
    herd.merge_unasked(check='echo "$MACHINE" >> "$HOME/checks"; test -e north.txt || test -e south.txt')
    herd.repo.commit("unpushed.txt")
    run = herd.spawn("run", "Write two files.", "--json", env={"SECRET_KEY": "the person's"})
    manager = herd.launch_of()
    manager.receive("operator")
    leads = [herd.lead(manager, branch) for branch in ("one", "two")]
    assert {cluster.of(lead) for lead in leads} == set(two)
    manager.finish("I wait.")
    assert ("SECRET_KEY" in manager.environment, "MACHINE" in manager.environment) == (True, False)

    for lead in leads:
        machine = cluster.of(lead)
        assert lead.folder.path.is_relative_to(machine.home)
        assert lead.folder.has("unpushed.txt")
        assert "the person's" not in lead.environment.values()
        assert str(herd.home.path) not in lead.environment.values()
        assert herd.row(lead)["machine"] == herd.work(lead.branch)["machine"] == machine.name
        assert f"[{machine.name}]" in herd.shell("status").stdout
        lead.folder.environment = machine.environment
        lead.head = lead.folder.commit(f"{machine.folder.name}.txt")
    for lead in leads:  # both slots are held, so the check has to park one of them
        lead.finish()
        assert "1 commit ahead" in manager.receive("result", branch=lead.branch, head=lead.head)["text"]
        manager.integrate_branch(branch=lead.branch, expected_head=lead.head)
        manager.finish("I wait.")
        until(lambda lead=lead: herd.work(lead.branch)["merged"])
    manager.receive("integration", branch="two", outcome="merged")
    manager.finish("It is merged.")

    assert (ended := outcome_of(run)).returncode == 0
    assert [work["merged"] for work in json.loads(ended.stdout)["assignments"]] == [True, True]
    assert herd.repo.has("north.txt")
    assert herd.repo.git("log", "-1", "--format=%an", leads[0].head) == "Tester"
    assert any((machine.folder / "checks").exists() for machine in two)
    assert not (herd.root / "checks").exists()
    assert (herd.repo.worktrees(), herd.repo.remote.branches()) == ([herd.repo.path], [])

    assert len(herd.cli("clean", "--yes")["removed"]) == 2
    assert not any(lead.folder.path.exists() for lead in leads)
    assert not herd.repo.remote.git("for-each-ref")
    until(lambda: not any(list(machine.home.glob("scratch/*")) for machine in two))
    herd.stop_hub()
    until(lambda: not any(machine.tenants() for machine in two))
