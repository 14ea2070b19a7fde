import sys

import anyio
import psutil
import pytest

from herdsman.builtin.command_tools import Search, Shell
from herdsman.builtin.tool import MAX_OUTPUT, ToolError
from tests.builtin.harness import SLEEPER, sleeper_in, until
from tests.rig.waiting import is_running

pytestmark = pytest.mark.anyio


@pytest.fixture
def run(tmp_path, clean_environment):
    return lambda tool: tool.action_in(tmp_path).run()


async def test_a_command_runs_in_the_folder_with_no_input_and_one_output(run, tmp_path):
    assert await run(Shell(command=r"cat; pwd -P; printf 'caf\351' >&2")) == f"{tmp_path}\ncaf\ufffd"


async def test_a_failed_command_gives_its_output_and_exit_code(run):
    with pytest.raises(ToolError, match=r"broken\s+\[Exit code 3"):
        await run(Shell(command="echo broken; exit 3"))


async def test_long_output_keeps_its_start_and_its_end(run):
    output = await run(Shell(command="echo start; seq 500000; echo end"))

    assert output.startswith("start\n")
    assert output.endswith("500000\nend\n")
    assert "characters left out" in output
    assert len(output) < 1.1 * MAX_OUTPUT


async def test_a_timeout_ends_even_children_that_ignore_sigterm(run, tmp_path):
    with pytest.raises(ToolError, match=r"so far\s+\[Ended after 0.5 s"):
        await run(Shell(command=f"trap '' TERM; echo so far; {SLEEPER}; wait", timeout=0.5))

    pid = await sleeper_in(tmp_path)
    await until(lambda: not is_running(pid))


async def test_a_cancel_ends_the_children(run, tmp_path):
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(run, Shell(command=f"{SLEEPER}; wait"))
        pid = await sleeper_in(tmp_path)
        tasks.cancel_scope.cancel()

    await until(lambda: not is_running(pid))


async def test_a_background_child_ends_with_its_command(run, tmp_path):
    assert await run(Shell(command=f"{SLEEPER}; echo started", timeout=10)) == "started\n"

    pid = await sleeper_in(tmp_path)
    await until(lambda: not is_running(pid))


async def test_a_child_that_left_the_group_and_holds_the_pipe_is_not_waited_for(run):
    detach = "import subprocess; print(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)"

    with anyio.fail_after(10):
        pid = int(await run(Shell(command=f'"{sys.executable}" -c "{detach}"')))

    psutil.Process(pid).kill()


@pytest.mark.parametrize("in_repository", [True, False])
async def test_a_search_skips_ignored_and_binary_files(run, tmp_path, in_repository):
    if in_repository:
        await anyio.run_process(["git", "init", tmp_path])
    (tmp_path / "src").mkdir()
    (tmp_path / "src/café.py").write_text("hay\nneedle = 1\n")
    (tmp_path / "notes.md").write_text("NEEDLE\n")
    (tmp_path / "image").write_bytes(b"\0needle")
    (tmp_path / "built").write_text("needle")
    (tmp_path / ".gitignore").write_text("built\n")

    assert await run(Search(pattern="ne+dle")) == "src/café.py:2:needle = 1\n"
    assert await run(Search(pattern="needle", path=str(tmp_path / "src"))) == "src/café.py:2:needle = 1\n"
    assert await run(Search(pattern="needle", path="*.md", ignore_case=True)) == "notes.md:1:NEEDLE\n"
    assert await run(Search(pattern="--absent|repositoryformatversion")) == "No line matches."


async def test_a_bad_pattern_is_explained(run):
    with pytest.raises(ToolError, match=r"'\('"):
        await run(Search(pattern="("))


async def test_a_search_outside_the_folder_points_to_the_shell(run):
    with pytest.raises(ToolError, match="outside your folder"):
        await run(Search(pattern="needle", path=".."))
