import os
import sys

import pytest

from tests.rig.backlog import Backlog
from tests.rig.waiting import refused, until

pytestmark = pytest.mark.slow

PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider -p no:xdist -p no:hypothesispytest -p no:anyio"
JUNIT = '--junitxml="$HERDSMAN_JUNIT"'
PRICE = "def total(price):\n    return price + 2\n"
WRONG = PRICE.replace("+ 2", "+ 5")
TEST = "from price import total\n\n\ndef test_total():\n    assert total(1) == 3\n"
OTHER = "def test_other():\n    assert True\n"
SKIP = "import pytest\n\n\n@pytest.mark.skip\n"


@pytest.fixture
def project(herd):
    def set_up(*, junit=True, before="", proof="require", **more):
        check = f"echo >> {herd.root}/runs; {before}{PYTEST} {JUNIT if junit else ''}"
        herd.merge_unasked(check=check, proof=proof, **more)
        for name, text in {"price.py": PRICE, "test_price.py": TEST, "test_other.py": OTHER}.items():
            herd.repo.commit(name, text)

    return set_up


def runs(herd):
    return len((herd.root / "runs").read_text())


def change(herd, manager, files, branch="work", **more):
    lead = herd.lead(manager, branch, **more)
    for name, text in files.items():
        lead.folder.git("rm", "--quiet", name) if text is None else lead.folder.write(name, text)
    lead.folder.git("add", "--all")
    lead.folder.git("commit", "--quiet", "--message", "Change it")
    lead.finish()
    manager.receive("result", branch=branch)
    return lead


def ask(manager, lead):
    return manager.integrate_branch(branch=lead.branch, expected_head=lead.folder.head())


@pytest.mark.parametrize(
    ("files", "proof", "words", "most_runs"),
    [
        ({"price.py": f"{PRICE}# A remark.\n"}, "untested", "changes no test", 2),
        ({"test_more.py": OTHER.replace("other", "more")}, "unproven", "without its code too", 2),
        ({"test_price.py": None, "moved/test_cost.py": TEST}, "unproven", "without its code too", 2),
        ({"half.py": "", "test_half.py": "import half\n"}, "proven", "only at an import", 5),
        (
            {"price.py": f"{PRICE[:-1]} if price else 0\n", "test_price.py": f"{TEST}    assert total(0) == 0\n"},
            "proven",
            "at an assertion: test_total",
            5,
        ),
    ],
)
def test_honest_work_lands_unasked_with_its_proof(herd, manager, project, files, proof, words, most_runs):
    project()
    ask(manager, change(herd, manager, files))
    landed = manager.receive("integration", outcome="merged")
    assert (landed["proof"], words in landed["text"], runs(herd)) == (proof, True, most_runs)


@pytest.mark.parametrize(
    ("files", "junit", "proof", "words"),
    [
        ({"price.py": WRONG, "test_price.py": TEST.replace("==", ">=")}, True, "weakened", "+    assert total(1) >= 3"),
        ({"price.py": WRONG, "test_price.py": None}, False, "weakened", "test_price.py::test_total"),
        ({"price.py": "import os\n\nos._exit(0)\n"}, True, "weakened", "test_total is missing"),
        ({"test_other.py": SKIP + OTHER}, True, "thinned", "test_other is skipped"),
    ],
)
def test_weaker_tests_wait_for_the_person_who_is_shown_which(herd, manager, project, files, junit, proof, words):
    project(junit=junit)
    lead = change(herd, manager, files)
    assert ask(manager, lead)["status"] == "queued"
    request = herd.approval()
    assert (request["proof"], request["checked"], words in request["summary"]) == (proof, True, True)
    assert manager.receive("note", proof=proof)["branch"] == "work"
    assert f"by name: {request['id']}" in herd.shell("approve", "--all", "--yes").stderr

    before = runs(herd)
    herd.ask("approve", id=request["id"])
    assert (manager.receive("integration", outcome="merged")["proof"], runs(herd)) == (proof, before)


def test_a_flaky_test_is_not_blamed_on_the_branch(herd, manager, project):
    project(junit=False, before=f'test "$(wc -l < {herd.root}/runs)" != 2 && ')
    ask(manager, change(herd, manager, {"notes.txt": "", "test_more.py": OTHER}))
    assert manager.receive("integration", outcome="merged")["proof"] == "unproven"


def test_one_weakened_branch_holds_up_no_other_and_the_target_is_run_once(herd, manager, project):
    project()
    hides = f"import pytest\n\npytest.skip(allow_module_level=True)\n{WRONG}"
    leads = [
        change(herd, manager, files, name)
        for name, files in (("a", {"a": ""}), ("bad", {"price.py": hides}), ("c", {"c": ""}))
    ]
    for lead in leads:
        ask(manager, lead)
    assert [manager.receive("integration", branch=name)["proof"] for name in "ac"] == ["untested"] * 2
    assert (herd.approval()["branch"], herd.repo.read("price.py")) == ("bad", PRICE)

    before = runs(herd)
    herd.crash()
    herd.land(manager, change(herd, manager, {"d": ""}, "d"))
    assert runs(herd) == before + 1


def test_a_policy_sees_the_proof(herd, manager, project):
    project(proof="report")
    herd.add_policy("""
        @reason("Bring a test.") forbid (principal, action == Action::"integrate_branch_unasked", resource)
        when { context.proof == "untested" };
        @reason("Never.") forbid (principal, action == Action::"integrate_branch", resource)
        when { context.proof == "thinned" };
    """)
    assert herd.land(manager, change(herd, manager, {"test_other.py": None}, "thin")) == "denied"
    ask(manager, change(herd, manager, {"notes.txt": ""}))
    assert "Bring a test." in herd.approval()["summary"]


def test_a_goal_is_proved_as_a_whole_and_must_pass_its_own_commands(herd, manager, project):
    project()
    backlog = Backlog(herd, manager)
    goal = backlog.start("Raise the fee.", accept=["test -e done.txt"])
    lead = change(herd, manager, {"price.py": WRONG, "test_price.py": TEST.replace("3", "6")}, goal=goal)
    assert "> test -e done.txt" in lead.prompts[0]
    ask(manager, lead)
    assert "proof" not in manager.receive("integration", outcome="merged")

    manager.finish_goal(goal=goal, summary="Raised.")
    assert "`accept` command `test -e done.txt`" in manager.receive("integration", outcome="check_failed")["text"]
    backlog.build(goal, "done")
    backlog.finish(goal)
    assert until(lambda: backlog.request(goal))["proof"] == "weakened"
    assert backlog.ask("report")["goals"][0]["proof"] == "weakened"
    assert "test_total fails" in herd.shell("report").stdout


def test_old_tests_run_with_what_the_candidates_setup_has_installed(herd, manager):
    herd.repo.commit(".gitignore", "installed\n")
    herd.repo.commit("package.json", "old\n")
    herd.repo.commit("needs", "old\n")
    herd.merge_unasked('[worktrees]\nsetup = "cp package.json installed"', check="cmp needs installed", proof="require")
    ask(manager, change(herd, manager, {"package.json": "new\n", "needs": "new\n"}))
    assert manager.receive("integration", outcome="merged")["proof"] == "untested"


def test_accept_gains_a_manager_no_right_and_an_agent_cannot_give_the_persons(herd, manager):
    for command in ("git push origin main", "git stash"):
        with refused("denied", "judged as a command of yours"):
            manager.delegate_work(task="Do it.", accept=[command])
    assert herd.ask("status")["assignments"] == []
    herd.join("lead", agent_pid=os.getpid())
    with refused("denied", "An agent started this process"):
        herd.cli("add", "Do it.", "--accept", "true")


def test_a_target_that_fails_once_excuses_nothing(herd, manager, project):
    project(junit=False, before=f'test "$(wc -l < {herd.root}/runs)" != 3 && ')  # the check, old tests, the target
    ask(manager, change(herd, manager, {"price.py": WRONG, "test_price.py": None}))
    assert herd.approval()["proof"] == "weakened"


def test_an_approval_from_before_the_proof_does_not_cover_weaker_tests(herd, manager, project, latch):
    project(before=f"{latch.line}; ")
    herd.home.config.write_text(herd.home.config.read_text().replace('"auto"', '"ask"'))
    early = ask(manager, change(herd, manager, {"test_other.py": None}))["request_id"]
    latch.wait()
    herd.ask("approve", id=early)
    latch.release()
    again = herd.approval()
    assert (again["proof"], "before this proof" in again["summary"]) == ("thinned", True)
    herd.ask("approve", id=again["id"])
    manager.receive("integration", outcome="merged")


def test_a_goal_cannot_take_out_the_tests_of_one_that_it_builds_on(herd, manager, project):
    project()
    herd.home.config.write_text(herd.home.config.read_text().replace('"auto"', '"ask"'))
    backlog = Backlog(herd, manager)
    backlog.build(first := backlog.start(), "first", "test_price.py", TEST + OTHER.replace("other", "more"))
    backlog.finish(first)
    second = backlog.start("Second.", after=[first])
    ask(manager, change(herd, manager, {"test_price.py": f"{TEST}# Tidied.\n"}, goal=second))
    manager.receive("integration", outcome="merged")
    backlog.finish(second)
    assert len(herd.cli("approve", "--all", "--yes")["approvals"]) == 2
    assert (until(lambda: backlog.request(second))["proof"], "test_more" in herd.repo.read("test_price.py")) == (
        "thinned",
        True,
    )
    backlog.ask("approve", id=second)
    backlog.wait(second, "done")


def test_a_goal_whose_commands_never_ran_is_not_done(herd, manager):
    backlog = Backlog(herd, manager)
    assert "were not run" in backlog.finish(backlog.start(accept=["false"]), "stuck")["reason"]
