"""What a hub costs while all of its sessions are idle."""

import time
from collections.abc import Iterator

from benchmarks.bridge import bridge
from benchmarks.figures import Figure
from benchmarks.stage import Stage

_MANAGED = 80
_ATTACHED = 20
_SECONDS = 60


def measure(stage: Stage) -> Iterator[Figure]:
    stage.configure(f"[hub]\nprocesses = {_MANAGED}")
    stage.start_hub()
    stage.herdsman("hub", "stop")  # only the first hub of a home loads the migrations
    hub = stage.start_hub()
    for _ in range(_MANAGED):
        stage.start_lead()
    for _ in range(_ATTACHED):
        stage.cleanup.enter_context(bridge(stage, stage.environment))
    stage.wait_until_idle()
    with stage.profiled("idle"):
        before = sum(hub.cpu_times()[:2])
        time.sleep(_SECONDS)
        share = 100 * (sum(hub.cpu_times()[:2]) - before) / _SECONDS
    name = f"an idle hub with {_MANAGED + _ATTACHED} sessions"
    yield Figure(f"{name}, processor", share, "% of a core", at_most=0.1)
    yield Figure(f"{name}, memory", hub.memory_info().rss / 1e6, "MB", at_most=150)
