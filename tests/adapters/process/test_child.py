import os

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


async def test_output_loses_its_terminal_escapes(tmp_path, context):
    finished = await run_shell(r"printf '\033[31mred\033[0m\n1%%\r100%%\n'", tmp_path, context, 60)
    assert finished.output == "red\n100%\n"
