"""How commits, files and settings get to a machine and back."""

import json
import shutil
import subprocess

import pytest

from tests.adapters.harness.test_conversation import HELLO
from tests.cluster.conftest import merge, next_launch
from tests.rig.waiting import refused


@pytest.fixture
def cluster_settings(roomy_cluster):
    return roomy_cluster.settings()


def next_turn(manager, lead):
    manager.message_staff(branch=lead.branch, message="Go on.")
    lead.receive("message")


def result_of(manager, lead):
    lead.finish()
    return manager.receive("result", branch=lead.branch)


def test_a_lead_can_merge_the_target_and_other_live_branches_but_sees_none_of_the_persons(herd, manager):
    herd.repo.git("switch", "--quiet", "--create", "private")
    private = herd.repo.commit("private.txt")
    herd.repo.git("switch", "--quiet", "main")
    lead = herd.finished_lead(manager)
    for branch in ("feat/a", "feat/b"):  # on its machine, and on the other
        herd.finished_lead(manager, branch)
    herd.repo.commit("newer.txt")
    next_turn(manager, lead)
    for name in ("main", "feat/a", "feat/b"):
        lead.folder.git("merge", "--no-edit", name)
    assert all(map(lead.folder.has, ("newer.txt", "feat/a.txt", "feat/b.txt")))
    assert not herd.repo.remote.git("cat-file", "-t", private, check=False)


def test_the_persons_checkout_and_commits_of_the_branch_are_never_overwritten(herd, manager):
    lead = herd.finished_lead(manager)
    herd.repo.git("switch", "--quiet", "work")
    next_turn(manager, lead)
    newer = lead.folder.commit("newer.txt")
    lead.finish()
    herd.wait_status(lead, "idle")
    assert "is checked out in" in herd.events("work.out_of_step")[-1]["reason"]
    assert (herd.repo.head(), herd.repo.git("status", "--short")) == (lead.head, "")

    mine = herd.repo.commit("mine.txt")
    herd.repo.git("switch", "--quiet", "main")
    with refused("conflict", "git merge hub/work"):
        manager.integrate_branch(branch="work", expected_head=newer)
    assert herd.repo.head("work") == mine
    manager.pending().clear()
    manager.stop_lead(branch="work")
    herd.cli("resume", "work")
    manager.resume_work(branch="work", instruction="Merge it.")
    (lead := next_launch(herd, lead)).receive("instruction")
    lead.folder.git("merge", "--no-edit", "hub/work")
    assert result_of(manager, lead)["head"] == herd.repo.head("work") == lead.folder.head()


def test_while_the_remote_is_down_the_result_says_so_and_nothing_is_lost(herd, manager):
    herd.merge_unasked()
    lead = herd.lead(manager)
    head, away = lead.folder.commit("work.txt"), herd.repo.remote.path.rename(herd.root / "away")
    assert "Nothing could be measured. The work on work has not come from" in result_of(manager, lead)["text"]
    with refused("unavailable", "git push"):
        manager.remove_worktree(branch="work")
    away.rename(herd.repo.remote.path)
    manager.integrate_branch(branch="work", expected_head=head)
    manager.receive("integration", outcome="merged")


def test_copied_files_reach_the_machine_and_never_the_remote(herd, manager):
    herd.configure('[worktrees]\ncopy = [".env", "certs"]')
    herd.repo.write(".env", "KEY=secret\n")
    for name in (names := ["certs/a b é.pem", "certs/[1]*?\\ ", "certs/two\nlines"]):
        herd.repo.write(name)
    lead = herd.lead(manager)
    assert (lead.folder.read(".env"), all(map(lead.folder.has, names))) == ("KEY=secret\n", True)
    herd.configure()
    lead.folder.write("draft.txt")
    lead.folder.git("add", "--all")
    result_of(manager, lead)
    (ref,) = (each for each in herd.repo.remote.git("for-each-ref", "--format=%(refname)").split() if "/w1/" in each)
    assert herd.repo.remote.git("ls-tree", "-r", "--name-only", ref).split() == ["README.md", "draft.txt"]


def test_copies_past_the_limit_are_refused(herd, manager):
    herd.configure('[worktrees]\ncopy = ["big"]')
    with (herd.repo.path / "big").open("wb") as file:
        file.truncate(65 << 20)
    manager.delegate_work(task="Do it.")
    assert "over 64 MiB" in manager.receive("result", outcome="failed")["text"]


def test_a_servers_secret_is_the_machines_own_and_a_failure_names_the_machine(cold_herd):
    (herd := cold_herd).environment["MACHINE"] = herd.environment["ONLY_HERE"] = "the hub's"
    herd.start_hub()
    server = '[roles.lead.mcp_servers.docs]\ncommand = ["docs"]\nenv = {{ KEY = "${{{}}}" }}'
    herd.configure(server.format("MACHINE"))
    lead = herd.lead(manager := herd.join("manager"))
    assert lead.opened_with["mcpServers"][-1]["env"] == [{"name": "KEY", "value": lead.environment["MACHINE"]}]
    assert lead.environment["MACHINE"] != "the hub's"
    herd.configure(server.format("ONLY_HERE"))
    manager.delegate_work(task="Do it.", branch="other")
    text = manager.receive("result", outcome="failed")["text"]
    assert text.startswith(f"On the machine {herd.work('other')['machine']}: The MCP server `docs` needs")


def test_large_items_pass_both_ways(herd, manager):
    lead = herd.lead(manager, task="x" * 90_000)
    assert len(lead.task["text"]) == 90_000
    for _ in range(12):  # more than the wire holds unsent
        lead.update("agent_thought_chunk", content={"type": "text", "text": "y" * 1_000_000})
    lead.folder.write("log.txt", "z" * 1_000_000)
    lead.attach_handoff(files=["log.txt"])
    assert manager.read_evidence(ref=result_of(manager, lead)["evidence"])["text"].startswith("zzz")


def test_what_needs_the_persons_terminal_or_a_remote_is_refused_with_the_way_round(herd, manager):
    herd.lead(manager)
    with refused("unsupported", "git switch work"):
        herd.cli("takeover", "work")
    assert "herdsman chat work" in herd.shell("attach", "work").stderr
    herd.repo.git("remote", "remove", "origin")
    with refused("not_found", "no remote `origin`", "`remote` under [cluster]", "roles = []"):
        manager.delegate_work(task="Do it.")


def test_an_edit_that_is_not_trusted_sends_no_project_to_the_cluster(herd, manager):
    herd.repo.write(".herdsman/config.toml", "[cluster]\nroles = []\n")
    herd.cli("trust", "--yes")
    herd.repo.write(".herdsman/config.toml", "[cluster]\nroles = []\n# A comment.\n")
    assert herd.lead(manager).folder.path in herd.repo.worktrees()


@pytest.mark.parametrize("edit", ["roles = []", 'remote = "private"'])
def test_nothing_travels_while_an_edit_that_may_forbid_it_is_not_trusted(herd, manager, edit):
    herd.repo.write(".herdsman/config.toml", f"[cluster]\n{edit}\n")
    with refused("unsafe", "herdsman trust"):
        manager.delegate_work(task="Do it.")
    assert not herd.repo.remote.git("for-each-ref")


def test_a_pre_push_hook_stops_no_save(herd, manager):
    herd.repo.hook("pre-push", "false")
    herd.configure("[worktrees]\nsetup = 'ln -s $(which false) $(git rev-parse --git-path hooks)/pre-push'")
    lead = herd.finished_lead(manager)
    assert herd.repo.head("work") == lead.head


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_files_in_git_lfs_travel_both_ways(herd, manager, roomy_cluster):
    for environment in (herd.environment, *(worker.environment for worker in roomy_cluster.workers)):
        subprocess.run(["git", "lfs", "install", "--skip-repo"], env=environment, cwd=herd.root, check=True)
    herd.repo.git("remote", "set-url", "origin", herd.repo.remote.path.as_uri())
    herd.repo.commit(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
    herd.repo.commit("unpushed.bin", "mine\n")
    herd.merge_unasked(check="grep -q theirs model.bin")
    merge(manager, lead := herd.finished_lead(manager, file="model.bin", text="theirs\n"))
    assert (lead.folder.read("unpushed.bin"), herd.repo.read("model.bin")) == ("mine\n", "theirs\n")
    assert "oid sha256:" in herd.repo.git("show", "main:model.bin")


def test_a_harness_with_no_http_reaches_the_hub_by_the_machines_bridge(herd, manager):
    herd.capabilities = {}
    lead = herd.lead(manager)
    (server,) = lead.opened_with["mcpServers"]
    environment = lead.environment | {each["name"]: each["value"] for each in server["env"]}
    call = {"name": "message_supervisor", "arguments": {"message": "Bridged."}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([server["command"], *server["args"]], env=environment, text=True, **pipes) as bridge:
        for number, (method, params) in enumerate([("initialize", HELLO), ("tools/call", call)]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=bridge.stdin, flush=True)
        manager.receive("message", text="Bridged.")


def test_a_typo_in_the_settings_keeps_no_finished_turn_from_being_saved(herd, manager):
    lead = herd.lead(manager)
    head = lead.folder.commit("a.txt")
    herd.add_settings("not TOML")
    assert result_of(manager, lead)["head"] == head
