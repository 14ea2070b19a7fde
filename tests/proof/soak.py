"""`make soak`: Leads and goals through kills, outages, overloads, a full disk and a frozen hub, and then an audit.

Nobody runs `herdsman resume`. The soak mounts a small disk to fill, so it needs a mount namespace of its own.
"""

import argparse
import collections
import random
import shutil
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from tests.proof.audit import audit
from tests.proof.backlog_workload import BacklogWorkload
from tests.proof.troubles import frozen_hub, full_disk, outage, overload
from tests.rig.herd import Herd

# By their command lines.
_VICTIMS = {"hub": None, "harness": "scripted_agent.py", "check": "/passed", "git": "gc.auto=0"}
_WEIGHTS = (3, 4, 1, 2)
_LONGEST_LULL_SECONDS = 2.5
_QUEUED = 2  # branches beyond `limits.leads`, so that some work waits
_TROUBLES = [(outage, 35), (overload, 10), (full_disk, 10), (frozen_hub, 25)]
# Both times are shorter than the hub is frozen, which must count as neither a timeout nor a silence.
_SETTINGS = "check_timeout = 20\n[limits]\nstall_after = 20\npark_after = 2\nleads = {leads}"


def soak(workload, *, leads, kills, troubles, seed, alter=None):
    """Run the workload while processes are killed, and return the audit's counts.

    `troubles` are pairs of a function from `troubles.py` and its seconds. They come between the kills.
    """
    faults, chance, over = collections.Counter(), random.Random(seed), threading.Event()
    with workload.keeping_a_hub(alter), ThreadPoolExecutor() as pool:
        havoc = pool.submit(_make_faults, workload, faults, kills, troubles, random.Random(seed), over)
        try:
            while not havoc.done():
                while len(workload.open) < leads + _QUEUED:
                    _give_work(workload, chance)
                workload.work_until(lambda: len(workload.open) < leads + _QUEUED or havoc.done())
        finally:
            over.set()
        havoc.result()
        workload.finish()
    return dict(sorted(faults.items())) | audit(workload) | workload.setbacks


def _give_work(workload, chance):
    """Delegate a branch or add a goal, so that about half of the open work is the backlog's."""

    def options():
        return [option for option in ("flawed", "agent") if chance.random() < 0.3]

    if 2 * sum(len(workload.open.intersection(goal.branches)) for goal in workload.goals) > len(workload.open):
        workload.delegate(*options())
        return
    after = workload.goals[-1] if workload.goals and chance.random() < 0.3 else None
    workload.add(*(options() for _ in range(chance.randint(1, 2))), asks=chance.random() < 0.3, after=after)
    if chance.random() < 0.3:
        workload.interrupt_the_shift(seconds=2)


def _make_faults(workload, faults, kills, troubles, chance, over):
    plan = [None] * kills + list(troubles)
    chance.shuffle(plan)
    while plan and not over.wait(chance.uniform(0, _LONGEST_LULL_SECONDS)):
        if plan[-1]:
            trouble, seconds = plan.pop()
            trouble(workload, seconds)
            faults[trouble.__name__.replace("_", " ")] += 1
            continue
        (kind,) = chance.choices(list(_VICTIMS), _WEIGHTS)
        deadline = time.monotonic() + _LONGEST_LULL_SECONDS
        while not (done := _kill_one(workload.hub.pid, _VICTIMS[kind], chance)) and time.monotonic() < deadline:
            time.sleep(0.002)
        if done:
            plan.pop()
            faults[f"kills of {kind}"] += 1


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
    parser.add_argument("--troubles", type=int, default=2, help="how often each fault that passes comes")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments, began = parser.parse_args(), time.monotonic()
    root = Path(tempfile.mkdtemp(prefix="herdsman-soak-")).resolve()
    print(f"Seed {arguments.seed}. If the audit fails, all is kept in {root}.", flush=True)
    (disk := root / "disk").mkdir()
    subprocess.run(["mount", "--types", "tmpfs", "--options", "size=256m", "tmpfs", disk], check=True)
    try:
        with Herd(disk) as herd:
            settings = _SETTINGS.format(leads=arguments.leads)
            workload = BacklogWorkload(herd, seconds_a_step=0.3, settings=settings, folder=root)
            counted = soak(workload, **vars(arguments) | {"troubles": _TROUBLES * arguments.troubles})
    except BaseException:
        shutil.copytree(disk, root / "copy", symlinks=True)  # the mount goes with this process
        raise
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
    shutil.rmtree(root)
    for name, count in counted.items():
        print(f"{count:6}  {name}")
    print(f"The audit passed, after {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
