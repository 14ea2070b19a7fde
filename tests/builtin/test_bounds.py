import tracemalloc

import anyio
import pytest

from herdsman.builtin.command_tools import Shell
from herdsman.builtin.file_tools import Edit, Read
from herdsman.builtin.tool import ToolError


@pytest.fixture
def run(tmp_path):
    return lambda tool: anyio.run(tool.action_in(tmp_path).run)


def test_a_commands_output_has_no_terminal_escapes(run):
    assert run(Shell(command=r"printf '10%%\r\033[32mok\033[0m\n'")) == "ok\n"


def test_a_huge_line_is_not_read_whole(run, tmp_path):
    (tmp_path / "file").write_text("x" * 20_000_000 + "\r\nnext")
    tracemalloc.start()
    page = run(Read(path="file"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert page.endswith("x [19998000 more characters]\n2\tnext")
    assert peak < 10_000_000


def test_a_huge_offset_is_past_the_end(run, tmp_path):
    (tmp_path / "file").write_text("one\n")
    assert "nothing at line" in run(Read(path="file", offset=10**30))


@pytest.mark.parametrize(("size", "new_size"), [(9_000_000, 0), (3000, 3000)])
def test_a_file_that_is_or_would_be_huge_is_not_edited(run, tmp_path, size, new_size):
    (file := tmp_path / "file").write_text("x" * size)
    with pytest.raises(ToolError, match="8 MiB"):
        run(Edit(path="file", old_text="x", new_text="y" * new_size, replace_all=True))
    assert file.stat().st_size == size
