import functools

import pytest

from tests.proof.audit import audit
from tests.proof.backlog_workload import BacklogWorkload
from tests.proof.boundaries import die_at_new_boundaries

pytestmark = pytest.mark.slow

WITH_EFFECTS = {
    "core/work/scheduler.py",
    "core/runner/worker.py",
    "core/runner/launch.py",
    "core/runner/turn_loop.py",
    "core/integration/check.py",
    "core/integration/batch.py",
    "core/integration/local_merge.py",
    "core/integration/target_branch.py",
    "core/work/removal.py",
    "hub/mcp/server.py",
    "hub/commands/backlog.py",
    "hub/commands/shifts.py",
    "hub/commands/approvals.py",
    "hub/tools/goals.py",
    "core/goals/handover.py",
    "core/goals/worker.py",
    "core/integration/early_check.py",
}


def test_the_hub_may_die_at_every_boundary_between_an_intent_its_effect_and_its_outcome(cold_herd):
    workload, record = BacklogWorkload(cold_herd), cold_herd.root / "boundaries"
    record.touch()
    with workload.keeping_a_hub(functools.partial(die_at_new_boundaries, record)):
        known = None
        while known != (known := record.read_text()):  # a recovery may pass by what only an unbroken run comes to
            workload.delegate("flawed", "agent")
            workload.finish()  # or the goal's crashes would cut one turn so often that the hub gives it up
            workload.add([], asks=True)
            workload.interrupt_the_shift(seconds=0)
            workload.finish()
    audit(workload)
    assert {boundary.partition(":")[0] for boundary in known.splitlines()} >= WITH_EFFECTS
    assert not workload.setbacks
