import os
import time

import anyio
import pytest

from herdsman.adapters.process.child import Context, run_shell

pytestmark = pytest.mark.anyio


@pytest.fixture
def context(tmp_path):
    return Context(os.environ, mark=str(tmp_path))


async def test_only_the_end_of_an_output_is_kept_and_none_on_disk(tmp_path, context):
    finished = await run_shell("yes | head -c 20000000; test -p /dev/stdout && echo end >&2", tmp_path, context, 60)
    assert (finished.failure, len(finished.output), finished.output[-6:]) == (None, 8 * 2**20, "y\nend\n")


@pytest.mark.parametrize(("script", "output"), [("wc -c", "1000000"), ("true", "")])
async def test_a_script_may_read_a_long_input_or_leave_it(tmp_path, context, script, output):
    finished = await run_shell(script, tmp_path, context, 60, given="x" * 1_000_000)
    assert (finished.failure, finished.output.strip()) == (None, output)


@pytest.mark.slow
async def test_time_for_which_the_hub_stood_still_does_not_count_towards_a_timeout(tmp_path, context, latch):
    async def freeze():
        await anyio.to_thread.run_sync(latch.wait)
        time.sleep(3.5)  # noqa: ASYNC251
        latch.release()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(freeze)
        assert not (await run_shell(latch.line, tmp_path, context, 3)).failure
