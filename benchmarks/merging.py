"""Many branches through a slow check: asked for together, and one at a time."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.stage import Stage
from herdsman import Client

_BRANCHES = 32
_CHECK = "sleep 5; test ! -e bad"
_WORST_PLACE = 0  # of the bad branch: no half passes, so the target has to be checked by itself as well


def measure(stage: Stage) -> Iterator[Figure]:
    stage.configure(f'[integration]\nmode = "auto"\ncheck = "{_CHECK}"')
    stage.start_hub()
    together = _seconds_to_merge(stage, "together", at_once=_BRANCHES)
    with_bad = _seconds_to_merge(stage, "with-bad", at_once=_BRANCHES, bad=_WORST_PLACE)
    singly = _seconds_to_merge(stage, "singly", at_once=1)
    yield Figure(f"{_BRANCHES} branches, one at a time", singly, "s")
    yield Figure(f"{_BRANCHES} branches together", singly / together, "times as fast", at_least=20)
    yield Figure(f"{_BRANCHES} branches together, one bad", singly / with_bad, "times as fast", at_least=3)


def _seconds_to_merge(stage: Stage, name: str, *, at_once: int, bad: int | None = None) -> float:
    """Time from the first request to the last outcome. The Manager makes one call after another."""
    manager = stage.join("manager", stage.new_repository(name)).client
    heads = [_finished_work(stage, manager, number, "bad" if number == bad else None) for number in range(_BRANCHES)]
    outcomes = Counter[str]()
    with stage.profiled(name):
        began = time.monotonic()
        for asked, (branch, head) in enumerate(heads, 1):
            manager.integrate_branch(branch=branch, expected_head=head)
            while asked % at_once == 0 and outcomes.total() < asked:
                inbox = manager.wait_for_messages()["inbox"]
                outcomes.update(message["outcome"] for message in inbox if message["kind"] == "integration")
        seconds = time.monotonic() - began
    assert outcomes["merged"] == _BRANCHES - (bad is not None), outcomes
    return seconds


def _finished_work(stage: Stage, manager: Client, number: int, file: str | None) -> tuple[str, str]:
    work = manager.delegate_work(task="Stand by.", branch=f"work-{number}")
    stage.prompted(work["session"])
    manager.wait_for_messages()  # its result
    return work["branch"], stage.commit(Path(work["worktree"]), file or f"file-{number}")
