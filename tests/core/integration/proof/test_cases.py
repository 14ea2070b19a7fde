import pytest

from herdsman.adapters.workspace.junit import Case, take_cases
from herdsman.core.integration.proof.cases import bare_name, no_longer_passing, with_fewer_passes
from herdsman.core.integration.proof.excerpts import excerpt_about
from herdsman.core.integration.proof.prover import split_tests
from herdsman.settings.schema import IntegrationSettings


@pytest.mark.parametrize(
    ("name", "bare"),
    [
        ("test_total[a::b-1]", "test_total"),
        ("TestTotal/with_tax", "TestTotal"),
        ("cart::tests::adds", "adds"),
        ("cart > adds a/b [twice]", "adds a/b [twice]"),
        ("adds(int)[1]", "adds"),
    ],
)
def test_a_bare_name_has_no_module_suite_or_parameters(name, bare):
    assert bare_name(name) == bare


def test_a_test_that_moved_is_no_finding_but_one_that_lost_a_case_is():
    before = [Case("old", "test_a[1]", "passed"), Case("old", "test_a[2]", "passed"), Case("old", "test_b", "passed")]
    after = [Case("new", "test_a[x]", "passed"), Case("new", "test_b", "passed")]
    assert with_fewer_passes(before, after) == {"test_a": "has 1 of its 2 cases left"}


def test_a_failure_is_not_made_up_for_by_a_namesake():
    after = [Case("a", "test_x", "failed", "1 != 2"), Case("b", "test_x", "passed")]
    assert no_longer_passing([Case("a", "test_x", "passed")], after) == {"test_x": "fails: 1 != 2"}


def test_every_conftest_is_a_test_file_whatever_the_globs_are():
    paths = ["src/conftest.py", "checks/a.py", "tests/b.py", "pyproject.toml", "src/a.py"]
    assert split_tests(IntegrationSettings(tests=["checks/"]), paths) == (paths[:2], ["pyproject.toml"])


def test_the_excerpt_has_what_was_taken_away_and_the_test_that_is_named_first():
    hunks = ["@@ -1 +1 @@ def test_b_too\n-a\n+b", "@@ -5 +5 @@ def test_b\n+new", "@@ -9 +9 @@ def test_b\n-c"]
    patch = "\n".join(["diff --git a/t.py b/t.py\n--- a/t.py\n+++ b/t.py", *hunks])
    assert excerpt_about(patch, ["test_b"]) == f"t.py {hunks[2]}\nt.py {hunks[0]}\n[More has changed in t.py]"


def test_a_namesake_that_was_skipped_all_along_is_not_given_as_the_cause():
    skipped, one, other = Case("a", "test", "skipped"), Case("b", "test[1]", "passed"), Case("b", "test[2]", "passed")
    assert with_fewer_passes([skipped, one, other], [skipped, one]) == {"test": "has 1 of its 2 cases left"}


def test_a_report_that_was_cut_short_counts_as_none_and_is_deleted(tmp_path):
    (file := tmp_path / "junit.xml").write_text("<testsuites><testsuite")
    assert (take_cases(file), file.exists()) == (None, False)
