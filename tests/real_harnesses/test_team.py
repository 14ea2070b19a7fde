"""Different programs in one team."""

import json

from tests.real_harnesses.programs import PROGRAMS
from tests.real_harnesses.seat import Seat
from tests.rig.herd import outcome_of
from tests.rig.waiting import until


def test_a_claude_code_manager_merges_the_work_of_a_codex_and_an_opencode_lead(herd, cast):
    herd.home.config.write_text(
        'harness = "claude"\n[roles.lead]\nharness = "codex"\nmodel = "gpt-5.5"\n'
        '[integration]\nmode = "auto"\ncheck = "test -f README.md"\n'
    )
    claude = PROGRAMS["claude"]
    models = {name: cast(PROGRAMS[name]) for name in ("claude", "codex", "opencode")}
    run = herd.spawn("run", "Write two files.", "--json")
    manager = Seat(herd, models["claude"], "manager")
    assert "Write two files." in manager.listen()
    manager.use(claude.mcp("delegate_work", task="Write codex.txt.", branch="codex"))
    manager.use(claude.mcp("delegate_work", task="Write opencode.txt.", branch="opencode", harness="opencode"))
    manager.request.say("Delegated.")

    for name in ("codex", "opencode"):
        program, lead = PROGRAMS[name], Seat(herd, models[name], name)
        assert f"Write {name}.txt." in lead.listen()
        lead.use(program.write(lead.folder.path / f"{name}.txt", "text\n"))
        lead.use(program.run(f"git add . && git commit -q -m 'Write {name}.txt'"))
        lead.request.say(f"Wrote {name}.txt.")

        assert f"Wrote {name}.txt." in manager.listen()
        models["claude"].autopilot = lambda request, name=name: request.say(f"I asked to merge {name}.")
        manager.request.call(claude.mcp("integrate_branch", branch=name, expected_head=lead.folder.head()))
        until(lambda name=name: herd.work(name)["merged"])
        herd.wait_status(manager, "idle")
        if name == "codex":  # its notice waits for the other Lead, and the last one wakes the Manager
            models["claude"].autopilot = None

    end = json.loads(outcome_of(run).stdout)
    assert end["answer"] == "I asked to merge opencode."
    assert [row["merged"] for row in end["assignments"]] == [True, True]
    assert herd.repo.git("ls-files").split() == ["README.md", "codex.txt", "opencode.txt"]


def test_a_manager_has_its_tools_and_cannot_edit_until_it_is_made_a_lead(herd, cast, program):
    manager = Seat(herd, cast(program), "manager")
    herd.cli("start", "manager", "Look around.", "--harness", program.name, "--model", program.model)
    assert "You are manager, the Manager" in manager.listen()
    assert "README.md" in manager.use(program.run("git ls-files"))
    manager.use(program.write(herd.repo.path / "new.txt", "text\n"))
    manager.use(program.mcp("list_staff"))
    assert not herd.repo.has("new.txt")
    assert [event["tool"] for event in herd.events("tool.call")] == ["list_staff"]

    herd.ask("role", session="manager", role="lead")
    manager.request.say("I have looked.")
    herd.wait_status(manager, "idle")
    herd.ask("say", session="manager", text="Now write it.")
    shown = manager.listen()
    assert ("I have looked." in shown, "You are manager, a Lead" in shown) == (True, True)
    manager.use(program.write(herd.repo.path / "new.txt", "text\n"))
    assert "Read-only" in manager.use(program.mcp("list_agents"))
    assert herd.repo.has("new.txt")
    assert herd.events("approval.requested") == []


def test_with_ask_an_edit_and_a_command_wait_for_the_person_and_the_hubs_tools_do_not(herd, cast, program):
    herd.home.config.write_text('permissions = "ask"\n')
    lead = Seat(herd, cast(program), "lead")
    manager = herd.join("manager")
    herd.cli("start", "lead", "Write a file.", "--harness", program.name, "--model", program.model)
    lead.listen()
    lead.use(program.mcp("message_supervisor", message="I begin."))
    assert manager.receive("message")["text"] == "I begin."
    lead.request.call(program.write(herd.repo.path / "new.txt", "text\n"))
    request = herd.approval()
    assert (request["summary"], herd.repo.has("new.txt")) == (f"lead wants to edit: {herd.repo.path}/new.txt", False)
    herd.ask("approve", id=request["id"])
    lead.listen()
    assert herd.repo.read("new.txt") == "text\n"
    lead.request.call(program.run_unconfined("touch ran"))
    assert (herd.approval()["summary"], herd.repo.has("ran")) == ("lead wants to run: touch ran", False)
