import os

import anyio
import pytest

from herdsman.builtin.file_tools import Edit, Read, Write
from herdsman.builtin.tool import MAX_OUTPUT, ToolError


@pytest.fixture
def run(tmp_path):
    return lambda tool: anyio.run(tool.action_in(tmp_path).run)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file"


def test_a_page_says_where_the_next_one_starts(run, file):
    file.write_text("one\ntwo\nthree\nfour\n")

    assert run(Read(path="file", offset=2, limit=2)) == "2\ttwo\n3\tthree\n[There is more: read on with offset=4.]"
    assert run(Read(path="file", offset=4)) == "4\tfour"
    assert "nothing at line 5" in run(Read(path="file", offset=5))


def test_a_page_of_very_long_lines_is_bounded(run, file):
    file.write_text(("x" * 50_000 + "\n") * 100)

    page = run(Read(path="file"))

    assert len(page) < 1.1 * MAX_OUTPUT
    assert "[48000 more characters]" in page


def test_reading_hides_a_bom_and_crlf_and_survives_other_encodings(run, file):
    file.write_bytes(b"\xef\xbb\xbfone\r\ncaf\xe9\r\n")

    assert run(Read(path="file")) == "1\tone\n2\tcaf\ufffd"


def test_reading_a_folder_lists_it(run, file, tmp_path):
    file.touch()
    (tmp_path / "src").mkdir()

    assert run(Read(path=".")) == "1\tfile\n2\tsrc/"


@pytest.mark.parametrize(
    "tool", [Read(path="file"), Edit(path="file", old_text="a", new_text="b"), Write(path="file", content="a")]
)
def test_a_named_pipe_is_refused_rather_than_waited_on(run, file, tool):
    os.mkfifo(file)

    with pytest.raises(ToolError, match="not a regular file"):
        run(tool)


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        pytest.param(b"a\r\nb\r\nc\r\n", "a\nb", "x\ny", b"x\r\ny\r\nc\r\n", id="crlf"),
        pytest.param(b"a\r\nb\r\n", "a", "x\ny", b"x\r\ny\r\nb\r\n", id="line added to crlf"),
        pytest.param(b"a\nb\r\nc\nd", "c", "x", b"a\nb\r\nx\nd", id="mixed line breaks"),
        pytest.param(b"\xef\xbb\xbfa\n", "a", "é", b"\xef\xbb\xbf\xc3\xa9\n", id="bom"),
        pytest.param(b"caf\xe9 = 1\n", "= 1", "= 2", b"caf\xe9 = 2\n", id="latin-1"),
        pytest.param(b"f(a.*)\n", "(a.*)", r"(\1\n)", b"f(\\1\\n)\n", id="regular expression syntax"),
    ],
)
def test_an_edit_changes_only_the_text_that_it_names(run, file, before, old, new, after):
    file.write_bytes(before)

    run(Edit(path="file", old_text=old, new_text=new))

    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("content", "new", "reason"),
    [
        (b"b\n", "x", "does not occur"),
        (b"a a\n", "x", "occurs 2 times"),
        (b"a caf\xe9 \n", "é", "not UTF-8"),
        ("a\n".encode("utf-16"), "x", "UTF-16"),
    ],
)
def test_an_edit_that_is_in_doubt_says_why_and_changes_nothing(run, file, content, new, reason):
    file.write_bytes(content)

    with pytest.raises(ToolError, match=reason):
        run(Edit(path="file", old_text="a", new_text=new))

    assert file.read_bytes() == content


def test_an_edit_can_replace_every_occurrence_and_keeps_the_mode(run, file):
    file.write_text("a a\n")
    file.chmod(0o755)

    run(Edit(path="file", old_text="a", new_text="b", replace_all=True))

    assert file.read_text() == "b b\n"
    assert os.access(file, os.X_OK)


def test_writing_makes_the_folders(run, tmp_path):
    run(Write(path="new/deep/file", content="é\n"))

    assert (tmp_path / "new/deep/file").read_bytes() == "é\n".encode()


def test_a_write_through_a_link_is_shown_where_it_lands(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path / "outside")

    assert Write(path="link/file", content="").action_in(folder).path == tmp_path / "outside/file"
