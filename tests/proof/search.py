"""Runs a state machine. For a longer search: `HERDSMAN_TEST_EXAMPLES=200 pytest tests/proof -k any_order`."""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test


def search(machine, *, runs, steps):
    """Take a machine through orders of its rules that are random, and the same each time."""
    chosen = settings(
        max_examples=int(os.environ.get("HERDSMAN_TEST_EXAMPLES", runs)),
        stateful_step_count=steps,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # each run takes seconds, so shrinking would take hours
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=chosen)
