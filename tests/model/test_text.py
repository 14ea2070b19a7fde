import pytest

from herdsman.model.text import Excerpt, plain_output


@pytest.mark.parametrize(
    ("printed", "plain"),
    [
        ("\x1b[1;31m1 failed\x1b(B\x1b[m\n", "1 failed\n"),
        ("\x1b]0;title\x07\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("10%\r50%\r\x1b[K100%\r\nnext\r\n", "100%\nnext\n"),
        ("10%\x1b[2K\x1b[1Gdone\n", "done\n"),
        ("\x1b7\x1b[?25lerror\x07\r\x1b[0m", "error"),
        ("\ta[0m] < é\n\n", "\ta[0m] < é\n\n"),
    ],
)
def test_output_loses_what_only_a_terminal_understands(printed, plain):
    assert plain_output(printed) == plain


@pytest.mark.parametrize(
    ("pieces", "kept"), [(["ab", "cdef"], "abcdef"), (["a", "bcdefgh", "ij"], "abc\n[4 characters left out]\nhij")]
)
def test_an_excerpt_keeps_both_ends(pieces, kept):
    excerpt = Excerpt(6)
    for piece in pieces:
        excerpt.add(piece)
    assert str(excerpt) == kept
