"""Compares two runs of the tests, case by case."""

import re
from collections import Counter
from collections.abc import Sequence

from herdsman.adapters.workspace.junit import Case

GONE = "is missing"
_PARAMETERS = re.compile(r"^(\S+?)[\[(].*[\])]$")  # of pytest and of JUnit
_GO_SUBTEST = re.compile(r"^((?:Test|Example|Fuzz)\w*)/.*")
_ENCLOSING = re.compile(r"^.*(?:::| > )")  # Rust's modules, and Vitest's suites


def bare_name(name: str) -> str:
    """A test's name without its module, suite or parameters, which shift all the time in honest work."""
    return _ENCLOSING.sub("", _GO_SUBTEST.sub(r"\1", _PARAMETERS.sub(r"\1", name)))


def with_fewer_passes(before: Sequence[Case], after: Sequence[Case]) -> dict[str, str]:
    """Return each test that has fewer passing cases than it had, with what has become of it."""
    had, has = _passes(before), _passes(after)
    unchanged = {case[:3] for case in before}
    others = {bare_name(case.name): case for case in after if case.outcome != "passed" and case[:3] not in unchanged}

    def fate(name: str) -> str:
        if case := others.get(name):
            return _describe(case)
        return f"has {has[name]} of its {had[name]} cases left" if has[name] else GONE

    return {name: fate(name) for name in had - has}


def no_longer_passing(before: Sequence[Case], after: Sequence[Case]) -> dict[str, str]:
    """Return each test that passed before and now fails, is skipped or is missing, with which it is."""
    passed, passes = (Counter(case[:2] for case in run if case.outcome == "passed") for run in (before, after))
    lost = passed - passes
    turned = {bare_name(case.name): _describe(case) for case in after if case.outcome != "passed" and case[:2] in lost}
    return with_fewer_passes(before, after) | turned


def newly_failing(before: Sequence[Case], after: Sequence[Case]) -> list[Case]:
    failed = {case[:2] for case in before if case.outcome in ("failed", "error")}
    return [case for case in after if case.outcome in ("failed", "error") and case[:2] not in failed]


def _passes(cases: Sequence[Case]) -> Counter[str]:
    return Counter(bare_name(case.name) for case in cases if case.outcome == "passed")


def _describe(case: Case) -> str:
    what = "is skipped" if case.outcome == "skipped" else "fails"
    return f"{what}: {case.message}" if case.message else what
