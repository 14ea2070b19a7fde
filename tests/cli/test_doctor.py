import json
import os
import sys

import pytest

from herdsman.cli.doctor.basics import examine_settings
from herdsman.policy.project_config import read_project_config
from herdsman.settings.home import Home


def examine(herd):
    done = herd.shell("doctor", "--json", env=herd.bare_path("git"))
    answer = json.loads(done.stdout)
    assert (done.returncode == 0) == answer["ok"]
    return answer, {finding["name"]: finding for finding in answer["checks"] + answer["harnesses"]}


@pytest.mark.slow
def test_a_ready_machine_is_well_whatever_harnesses_it_lacks(herd):
    herd.home.config.write_text('harness = "builtin"\nmodel = "openai:any"\n')
    herd.environment |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": "http://127.0.0.1:1"}
    answer, found = examine(herd)
    assert (answer["ok"], answer["hub"]) == (True, herd.home.read_address().hub)
    assert {found[name]["status"] for name in ("git", "hub", "store", "settings", "policies", "builtin")} == {"ok"}
    assert (found["builtin"]["starts"], found["builtin"]["account"]) == (True, "the key in OPENAI_API_KEY")
    assert (found["codex"]["status"], found["codex"]["fix"]) == ("absent", "herdsman install codex")


@pytest.mark.slow
def test_each_fault_is_named_with_its_fix_and_none_hides_another(cold_herd):
    herd = cold_herd
    broken = json.dumps([sys.executable, "-c", "raise SystemExit('out of cheese')"])
    herd.home.config.write_text(
        f'harness = "claude"\n[roles.lead]\nharness = "mine"\n[harnesses.mine]\ncommand = {broken}'
    )
    herd.home.database.write_text("This is no database, though it is long enough to be one." * 100)
    herd.add_policy("permit (")
    herd.repo.write(".herdsman/config.toml", "stratgy = 1")
    (herd.root / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")

    answer, found = examine(herd)
    failed = {name: finding for name, finding in found.items() if finding["status"] == "failed"}
    assert failed.keys() == {"git", "store", "settings", "policies", "claude", "mine"}
    assert all(finding["fix"] for finding in failed.values())
    assert ("out of cheese" in failed["mine"]["detail"], failed["mine"]["used_by"]) == (True, ["lead"])
    assert (answer["ok"], answer["hub"], herd.home.is_held()) == (False, None, False)


def test_settings_that_clash_are_a_fault_and_a_pipe_is_not_sent_to_an_editor(tmp_path):
    home, project = Home(tmp_path / "home"), tmp_path / "project"
    home.create()
    home.config.write_text('[roles.agent.mcp_servers.docs]\ncommand = ["docs"]\n')
    (file := project / ".herdsman/config.toml").parent.mkdir(parents=True)
    file.write_text('[roles.agent.mcp_servers.docs]\nurl = "http://127.0.0.1:1"\n')
    finding = examine_settings(read_project_config(home, project))
    assert (finding.status, finding.fix) == ("failed", f"$EDITOR {file}")

    file.unlink()
    os.mkfifo(file)
    assert examine_settings(read_project_config(home, project)).fix == f"ls -ld {file}"
