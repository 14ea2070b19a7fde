from herdsman.hub.web.diffs import read_diff, side_by_side

HEADER = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,9 +1,9 @@\n"


def test_a_change_inside_a_long_string_is_highlighted_as_part_of_it():
    diff = read_diff(HEADER + ' """\n' + " words\n" * 6 + '-if a\n+if b\n """', "a.py")
    (hunk,) = diff.hunks
    assert [(line.old, line.new) for line in hunk] == [(5, 5), (6, 6), (7, 7), (8, None), (None, 8), (9, 9)]
    assert (hunk[4].html, diff.is_folded) == ('<span class="sd">if b</span>', True)


def test_a_files_text_stays_text_and_on_its_own_lines():
    patch = HEADER + "--- a\x0cb\r\n+++ <img src=x>\u202e\n+one\rtwo\n\\ No newline at end of file"
    diff = read_diff(patch, "a.txt")
    assert [line.html for line in diff.hunks[0]] == [r"-- a\x0cb", r"++ &lt;img src=x&gt;\u202e", r"one\rtwo"]
    assert diff.remarks == ["No newline at end of file"]


def test_side_by_side_pairs_what_goes_with_what_takes_its_place():
    (hunk,) = read_diff(HEADER + " same\n-old\n+new\n+more", "a.txt").hunks
    pairs = [[line and line.text for line in pair] for pair in side_by_side(hunk)]
    assert pairs == [["same", "same"], ["old", "new"], [None, "more"]]


def test_a_long_diff_comes_in_parts_that_leave_no_line_out():
    patch, start, numbers = HEADER + "\n".join(["+line"] * 2500), 0, []
    while start is not None:
        diff = read_diff(patch, "a.txt", start=start)
        numbers, start = [*numbers, *(line.new for line in diff.hunks[0] if line.html == "line")], diff.next_start
    assert numbers == list(range(1, 2501))
