from xml.etree import ElementTree

from tests.rig.waiting import refused

RULE = """
@id("migrations-need-a-person")
forbid (principal, action == Action::"integrate_branch_unasked", resource)
when { context.paths.contains("schema.sql") };
"""
CASE = """
[[case]]
name = "a schema change is not merged unasked"
principal = { role = "manager" }
actions = ["integrate_branch_unasked"]
work = {}
context = { mode = "auto", paths = ["schema.sql"] }
expect = "deny"
"""


def test_a_projects_cases_fail_without_its_rule_and_pass_with_it(cold_herd):
    repo, report = cold_herd.repo, cold_herd.root / "reports" / "junit.xml"
    repo.write(".herdsman/policies/tests/team.toml", CASE)
    assert cold_herd.shell("policy", "test", "--junit", str(report)).returncode == 1
    (failed,) = ElementTree.parse(report).findall(".//testcase[failure]")
    assert failed.get("name").startswith("a schema change")

    repo.write(".herdsman/policies/team.cedar", "\ufeff" + RULE.replace("\n", "\r\n"))
    assert cold_herd.cli("policy", "test", ".herdsman/policies/tests")["passed"] == 1
    assert not cold_herd.home.is_held()


def test_a_case_that_the_schema_rejects_does_not_pass_as_a_denial(cold_herd):
    cold_herd.repo.write("cases/team.toml", CASE.replace("work = {}", ""))
    assert "could not be evaluated" in cold_herd.shell("policy", "test", "cases").stdout


def test_a_folder_with_no_cases_is_no_pass(cold_herd):
    with refused("not_found", "nowhere"):
        cold_herd.cli("policy", "test", "nowhere")


def test_check_names_a_broken_file(cold_herd):
    assert cold_herd.shell("policy", "check", cwd=cold_herd.root).returncode == 0
    cold_herd.add_policy("forbid (", "broken.cedar")
    with refused("invalid_argument", "broken.cedar", "does not parse"):
        cold_herd.cli("policy", "check")


def test_explain_gives_each_decision_with_its_rule(cold_herd):
    rows = {(row["role"], row["action"]): row for row in cold_herd.cli("policy", "explain")["decisions"]}
    for key, decision, rule in [
        (("lead", "delegate_work"), "deny", "project-work-is-the-managers"),
        (("chief", "list_staff"), "allow", "supervisors-see-staff"),
        (("manager", "integrate_branch_unasked"), "depends", "auto-mode-merges-unasked"),
    ]:
        assert (rows[key]["decision"], rule in rows[key]["reason"]) == (decision, True)
