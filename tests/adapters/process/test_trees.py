import os
import secrets
import subprocess
import sys

import pytest

from herdsman.adapters.process.child import Context, run_shell
from herdsman.adapters.process.identity import identify
from herdsman.adapters.process.trees import end_tree
from tests.rig.waiting import is_running

pytestmark = pytest.mark.anyio

SLEEPER = "import os, signal, time; {}; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"


@pytest.fixture
def context():
    return Context({"PATH": os.environ["PATH"]}, secrets.token_hex())


@pytest.mark.parametrize(
    ("prefix", "trick"),
    [("", "pass"), ("", "os.setsid()"), ("env -i", "pass"), ("", "signal.signal(signal.SIGTERM, signal.SIG_IGN)")],
    ids=["in the background", "as a daemon", "with no environment", "deaf to SIGTERM"],
)
async def test_a_child_that_a_command_leaves_behind_is_ended(tmp_path, context, prefix, trick):
    script = (
        f'{prefix} {sys.executable} -c "{SLEEPER.format(trick)}" & until [ -s pid ]; do sleep 0.01; done; echo over'
    )
    finished = await run_shell(script, tmp_path, context, seconds=60)
    assert (finished.output, finished.failure) == ("over\n", None)
    assert not is_running(int((tmp_path / "pid").read_text()))


async def test_a_command_that_hangs_is_ended_at_its_limit(tmp_path, context):
    assert (await run_shell("sleep 600", tmp_path, context, seconds=0.1)).failure == "timed out after 0.1 s"


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as process:
        yield process
        process.kill()


async def test_a_process_that_only_has_the_same_pid_is_left_alone(context, bystander):
    actual = identify(bystander.pid)
    await end_tree(context.mark, actual._replace(started=actual.started - 5))
    assert is_running(bystander.pid)
    await end_tree(context.mark, actual)
    assert not is_running(bystander.pid)
