"""From delegate_work to the Lead's first prompt, beside what no orchestrator could save."""

import itertools
import subprocess
import time
from collections.abc import Iterator

from benchmarks.figures import MS, Figure, medians, milliseconds
from benchmarks.stage import AGENT, Stage

_ROUNDS = 20
_ALLOWANCE_MS = 50


def measure(stage: Stage) -> Iterator[Figure]:
    stage.start_hub()
    manager, names = stage.join("manager").client, (f"work-{number}" for number in itertools.count())

    def bare() -> float:
        name = next(names)
        cutting = milliseconds(lambda: stage.run("git", "worktree", "add", "--quiet", "-b", name, stage.root / name))
        began, pipe = time.monotonic(), subprocess.PIPE
        with subprocess.Popen(AGENT, stdin=pipe, stdout=pipe, text=True) as agent:
            assert agent.stdout
            print('{"id": 1, "method": "initialize"}', file=agent.stdin, flush=True)
            agent.stdout.readline()
            return cutting + (time.monotonic() - began) * MS

    def delegated() -> float:
        began = time.monotonic()
        prompted = stage.prompted(manager.delegate_work(task="Stand by.", branch=next(names))["session"])
        manager.wait_for_messages()  # its result
        return (prompted - began) * MS

    with stage.profiled("delegate"):
        took = medians({"bare": bare, "delegated": delegated}, _ROUNDS)
    yield Figure("`git worktree add` and the agent's start", took["bare"], "ms")
    yield Figure("delegate_work to the first prompt", took["delegated"], "ms", at_most=took["bare"] + _ALLOWANCE_MS)
