import signal
import sys

import psutil
import pytest

from tests.rig.waiting import is_running, until

pytestmark = pytest.mark.slow

PATIENCE = 60


def as_its_hub_starts(demo):
    until(psutil.Process(demo.pid).children)


def as_its_leads_start(demo):
    assert any("task to receipt" in line for line in demo.stderr)


@pytest.mark.parametrize(("moment", "how"), [(as_its_hub_starts, signal.SIGINT), (as_its_leads_start, signal.SIGTERM)])
def test_an_interrupted_demo_leaves_no_process_and_no_file(person, moment, how):
    person.environment["TMPDIR"] = str(person.home)
    belongings = set(person.home.rglob("*"))

    with person.start(sys.executable, "-P", "-m", "herdsman", "demo") as demo:
        try:
            moment(demo)
            started = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.send_signal(how)
        _, stderr = demo.communicate(timeout=PATIENCE)

    assert demo.returncode == 128 + how
    assert "Traceback" not in stderr
    assert set(person.home.rglob("*")) == belongings
    until(lambda: not any(is_running(each.pid) for each in started))  # the hub lets go of its home just before it exits
