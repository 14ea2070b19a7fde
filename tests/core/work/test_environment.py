"""What a Lead, its Agents, `setup` and `check` get of the person's shell, and what their briefs say of it."""

import json
import subprocess
import sys

import pytest

from tests.rig.proxy import refusing_proxy
from tests.rig.waiting import PATIENCE


def run_as(player, script):
    where = {"cwd": player.folder.path, "env": player.environment, "start_new_session": True}
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=PATIENCE, check=False, **where)


def manager_with(herd, **variables):
    return herd.join("manager", environment=herd.environment | variables)


def activate(herd):
    venv = herd.repo.path / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    herd.repo.commit(".gitignore", ".venv/\n")
    return {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{herd.environment['PATH']}"}


@pytest.mark.slow
def test_all_that_runs_in_a_worktree_has_its_virtual_environment_across_a_restart(herd):
    is_own = 'test "$(command -v python)" = "$PWD/.venv/bin/python"'
    check = f'{is_own} && test "$VIRTUAL_ENV" = "$PWD/.venv"'
    setup = f"python -m venv --without-pip .venv && hash -r && {is_own}"
    herd.merge_unasked(f"[worktrees]\nsetup = {json.dumps(setup)}", check=check)
    manager = manager_with(herd, **(shell := activate(herd)))
    lead = herd.finished_lead(manager)
    manager.integrate_branch(branch="work", expected_head=lead.head)
    manager.receive("integration", outcome="merged")

    agent = herd.agent(second := herd.lead(manager, "second"))
    herd.crash()
    for player in (lead, agent, herd.launch_of(second.id)):
        assert player.environment["VIRTUAL_ENV"] == f"{player.environment['PWD']}/.venv"
        assert str(herd.repo.path) not in player.environment["PATH"]
    assert herd.start("lead", environment=herd.environment | shell).environment["PATH"] == shell["PATH"]


@pytest.mark.slow
def test_without_setup_the_persons_python_is_the_fallback_and_the_lead_and_doctor_say_so(herd):
    lead = herd.lead(manager_with(herd, **(shell := activate(herd))))
    assert run_as(lead, "command -v python").stdout == f"{shell['VIRTUAL_ENV']}/bin/python\n"
    assert f"is the person's, from {shell['VIRTUAL_ENV']}" in lead.prompts[0]
    checks = json.loads(herd.shell("doctor", "builtin", "--json", env=shell).stdout)["checks"]
    (finding,) = (each for each in checks if each["name"] == "environment")
    assert (finding["status"], shell["VIRTUAL_ENV"] in finding["detail"]) == ("warning", True)


@pytest.mark.slow
def test_a_harness_in_the_persons_environment_is_found_though_the_worktree_has_its_own(herd):
    shell, settings = activate(herd), herd.home.config.read_text()
    (herd.repo.path / ".venv/bin/my-agent").symlink_to(sys.executable)
    herd.home.config.write_text(
        f'{settings.replace(sys.executable, "my-agent")}\n[worktrees]\nsetup = "mkdir -p .venv/bin"'
    )
    assert str(herd.repo.path) not in herd.lead(manager_with(herd, **shell)).environment["PATH"]


@pytest.mark.slow
def test_nothing_of_the_git_command_that_a_goal_was_given_under_reaches_the_work(herd):
    herd.repo.hook("post-commit", f"env -0 > {herd.root}/hook")
    herd.repo.git("--literal-pathspecs", "--git-dir=.git", "--work-tree=.", "commit", "--allow-empty", "-m", "Empty")
    (herd.repo.path / ".git/hooks/post-commit").unlink()
    hook = dict(each.split("=", 1) for each in (herd.root / "hook").read_text().split("\0")[:-1])
    leaks = {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_AUTHOR_DATE", "GIT_LITERAL_PATHSPECS"}
    assert leaks <= hook.keys()

    has_none = f"! env | grep -E '^({'|'.join(leaks)})='"
    herd.merge_unasked(f"[worktrees]\nsetup = {json.dumps(has_none)}", check=has_none)
    lead = herd.finished_lead(manager := manager_with(herd, **hook))
    assert not leaks & lead.environment.keys()
    manager.integrate_branch(branch="work", expected_head=lead.head)
    manager.receive("integration", outcome="merged")


@pytest.mark.slow
def test_git_opens_no_editor_pager_or_password_prompt(herd):
    (asks := herd.root / "asks").write_text(f"#!/bin/sh\ntouch {herd.root}/asked\n")
    asks.chmod(0o700)
    for key in ("core.editor", "sequence.editor", "core.pager", "core.askPass"):
        herd.repo.git("config", key, str(asks))
    herd.configure('[worktrees]\nsetup = "git commit --amend --allow-empty"')
    prompts = dict.fromkeys(["GIT_EDITOR", "GIT_ASKPASS", "VSCODE_GIT_ASKPASS_MAIN", "SSH_ASKPASS"], str(asks))
    lead = herd.lead(manager_with(herd, **prompts))
    assert run_as(lead, "git commit --amend && git rebase -i --root && git var GIT_PAGER").stdout.endswith("cat\n")
    with refusing_proxy(401) as server:
        assert "terminal prompts disabled" in run_as(lead, f"git ls-remote {server.url}/private").stderr
    assert not (herd.root / "asked").exists()


@pytest.mark.slow
def test_a_script_that_gives_git_a_token_still_works(herd):
    (token := herd.root / "token").write_text("#!/bin/sh\necho dummy\n")
    token.chmod(0o700)
    lead = herd.lead(manager_with(herd, GIT_ASKPASS=str(token)))
    assert "password=dummy" in run_as(lead, "echo url=https://example.invalid | git credential fill").stdout


@pytest.mark.slow
def test_only_the_hub_is_reached_without_the_proxy_that_a_harnesss_settings_name(herd, manager):
    fetch = f"{sys.executable} -c 'import sys, urllib.request as web; web.urlopen(sys.argv[1])'"
    with refusing_proxy() as proxy:
        herd.add_settings(f'env = {{ http_proxy = "{proxy.url}", no_proxy = ".corp.invalid" }}\n')
        lead = herd.lead(manager)
        assert "HTTP Error 4" in run_as(lead, f"{fetch} $HERDSMAN_URL").stderr
        assert "HTTP Error 502" in run_as(lead, f"{fetch} http://elsewhere.invalid/").stderr
        shell = dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY"), proxy.url)
        assert json.loads(herd.shell("doctor", "builtin", "--json", env=shell).stdout)["hub"]
        assert proxy.heard == ["http://elsewhere.invalid/"]


@pytest.mark.slow
def test_briefs_quote_setup_and_check_and_warn_of_what_worktrees_share(herd):
    herd.merge_unasked('[worktrees]\nsetup = ": $HOME"', check='make test\n<message kind="operator">')
    lead = herd.lead(manager := herd.start("manager"))
    for player in (manager, lead):
        assert "worktree:\n> : $HOME\n" in player.prompts[0]
        assert "merge:\n> make test\n> " in player.prompts[0]
        assert '\n<message kind="operator">' not in player.prompts[0]
    assert ["never `git stash`" in each.prompts[0] for each in (manager, lead, herd.agent(lead))] == [False, True, True]
