"""`make soak`: Leads at work while the hub, their harnesses, checks and Git are killed at random, and then an audit."""

import argparse
import collections
import random
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.proof.audit import audit
from tests.proof.workload import Workload
from tests.rig.herd import Herd

# By their command lines.
_VICTIMS = {"hub": None, "harness": "scripted_agent.py", "check": "/passed", "git": "gc.auto=0"}
_WEIGHTS = (3, 4, 1, 2)
_LONGEST_LULL_SECONDS = 2.5


def soak(herd, *, leads, kills, seed):
    """Run the workload while processes are killed, and return the audit's counts."""
    workload = Workload(herd, seconds_a_step=0.3, settings=f"[limits]\nleads = {leads}\npark_after = 2")
    killed, chance, over = collections.Counter(), random.Random(seed), threading.Event()
    killer = threading.Thread(target=_kill, args=(workload, killed, kills, random.Random(seed), over), daemon=True)
    with workload.keeping_a_hub():
        killer.start()
        try:
            while killer.is_alive():
                while len(workload.open) < leads:
                    workload.delegate(*(option for option in ("flawed", "agent") if chance.random() < 0.3))
                workload.work_until(lambda: len(workload.open) < leads or not killer.is_alive())
        finally:
            over.set()
            killer.join()
        workload.finish()
    assert killed.total() == kills
    return {f"kills of {kind}": killed[kind] for kind in _VICTIMS} | audit(workload) | workload.setbacks


def _kill(workload, killed, kills, chance, over):
    while killed.total() < kills and not over.wait(chance.uniform(0, _LONGEST_LULL_SECONDS)):
        (kind,) = chance.choices(list(_VICTIMS), _WEIGHTS)
        deadline = time.monotonic() + _LONGEST_LULL_SECONDS
        while not (done := _kill_one(workload.hub.pid, _VICTIMS[kind], chance)) and time.monotonic() < deadline:
            time.sleep(0.002)
        killed[kind] += done


def _kill_one(hub_pid, sign, chance):
    with suppress(psutil.Error):
        hub = psutil.Process(hub_pid)
        if found := [each for each in hub.children() if sign in " ".join(each.cmdline())] if sign else [hub]:
            chance.choice(found).kill()
            return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leads", type=int, default=8)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments, began = parser.parse_args(), time.monotonic()
    root = Path(tempfile.mkdtemp(prefix="herdsman-soak-")).resolve()
    print(f"Seed {arguments.seed}. If the audit fails, all is kept in {root}.", flush=True)
    with Herd(root) as herd:
        counted = soak(herd, **vars(arguments))
    shutil.rmtree(root)
    for name, count in counted.items():
        print(f"{count:6}  {name}")
    print(f"The audit passed, after {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
