"""Faults that the proofs of `tests/proof/` have found."""

import pytest

from tests.rig.waiting import refused

pytestmark = pytest.mark.slow


def test_a_goal_after_one_that_needed_no_change_builds_on_those_before_that(herd, manager, backlog):
    backlog.build(first := backlog.start("First."), "first")
    backlog.finish(first)
    backlog.finish(needless := backlog.start("The first has done this too.", after=[first]), "done")
    last = backlog.start("Last.", after=[needless])
    assert backlog.build(last, "last").folder.has("first.txt")
    backlog.finish(last)
    with refused("conflict", f"builds on {first}"):
        backlog.ask("approve", id=last)
    for goal in (first, last):
        backlog.ask("approve", id=goal)
    backlog.wait(last, "done")
    assert herd.repo.has("last.txt")
