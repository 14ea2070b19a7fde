import functools

import pytest

from tests.proof.backlog_workload import BacklogWorkload
from tests.proof.soak import soak
from tests.proof.troubles import frozen_hub, outage
from tests.rig.herd import tuned

pytestmark = pytest.mark.slow


def test_a_short_soak_passes_its_audit(cold_herd):
    workload = BacklogWorkload(cold_herd, seconds_a_step=0.3, settings="[limits]\nleads = 2\npark_after = 2")
    short_waits = functools.partial(tuned, "herdsman.core.runner.admission", _WAIT_SECONDS=[2])
    counted = soak(workload, leads=2, kills=5, troubles=[(outage, 3), (frozen_hub, 1)], seed=0, alter=short_waits)
    assert counted["branches"] >= 2
    assert counted["goals"] >= 1
