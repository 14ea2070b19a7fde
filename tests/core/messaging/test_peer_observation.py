import sqlite3
from contextlib import closing

import pytest

from tests.rig.waiting import refused, until


def lines(seeker, text, **more):
    return {match["name"]: match["lines"] for match in seeker.search_output(text=text, **more)["matches"]}


def test_sessions_in_one_folder_are_told_apart(herd, me):
    one, two = herd.start("lead", name="one"), herd.start("lead", name="two")
    one.update("usage_update", used=45_000, size=272_000)
    for title in ("ruff", "mypy", "pytest"):
        one.use_tool(title)
    two.use_tool("cargo")
    until(lambda: [row["tool"] for row in me.list_sessions()["sessions"]] == ["pytest", "cargo"])
    assert me.list_sessions()["sessions"][0]["context"] == {"used": 45_000, "size": 272_000}
    assert [call["tool"] for call in me.read_activity(session="one", limit=2)["calls"]] == ["mypy", "pytest"]
    assert lines(me, "cargo") == {"two": ["cargo"]}
    assert lines(me, "cargo", session="one") == lines(two, "cargo") == {}
    assert "attached" in one.read_activity(session="me")["hint"]


@pytest.mark.slow
def test_what_the_policy_hides_is_counted_and_never_named(herd, me):
    other = herd.new_repo("other")
    peer, stranger = herd.start("lead", other, name="peer"), herd.start("manager", other, name="stranger")
    for each in (peer, stranger):
        each.finish("a private needle")
        herd.wait_status(each, "idle")
    chief = herd.join("chief")
    listed = me.list_sessions()
    assert ([row["name"] for row in listed["sessions"]], listed["hidden"]) == (["peer", "chief"], 1)
    assert (lines(me, "needle"), lines(chief, "needle").keys()) == ({}, {"peer", "stranger"})
    for tool, more in {"search_output": {"text": "needle"}, "read_activity": {}, "leave_note": {"note": "Hi."}}.items():
        with refused("denied"):
            me.call(tool, session="peer", **more)
        with refused("not_found", "one of: none"):
            me.call(tool, session="nobody", **more)

    herd.add_policy('permit (principal, action in Action::"seeing", resource);')
    assert (me.list_sessions()["hidden"], lines(me, "needle").keys()) == (0, {"peer", "stranger"})
    herd.add_policy('forbid (principal, action in Action::"seeing", resource) when { resource.name == "peer" };')
    assert me.list_peers()["peers"] == []
    overflow = "when { resource.role == principal.role && 9223372036854775807 + 1 > 0 }"
    herd.add_policy(f'forbid (principal, action == Action::"list_sessions", resource) {overflow};', "broken.cedar")
    with refused("denied", "broken.cedar"):
        me.list_sessions()


def test_pages_hold_each_session_once_and_count_what_they_hide(herd, me):
    other = herd.new_repo("other")
    for name, role, repo in (("a", "lead", None), ("b", "manager", other), ("c", "lead", other)):
        herd.join(role, repo, name=name)
    first = me.list_sessions(limit=2)
    second = me.list_sessions(limit=2, after=first["after"])
    assert [([row["name"] for row in page["sessions"]], page["hidden"]) for page in (first, second)] == [
        (["a"], 1),
        (["c"], 0),
    ]
    assert second["after"] is me.list_sessions()["after"] is None
    assert [row["name"] for row in me.list_peers(after=first["after"])["peers"]] == ["c"]
    with refused("invalid_argument", "after"):
        me.list_sessions(after="a")


def test_case_is_ignored_beyond_ascii_with_or_without_the_index(herd, me):
    (lead := herd.start("lead", name="one")).finish("ÉCHEC (1+1)")
    herd.wait_status(lead, "idle")
    for asked in ({"text": "échec (1+"}, {"text": "éc"}, {"text": "échec (1+", "session": "one"}):
        assert lines(me, **asked) == {"one": ["ÉCHEC (1+1)"]}


def test_the_text_is_literal_and_only_output_is_searched(herd, me):
    peer = herd.start("lead", name="peer")
    said = ['call a.b("x") OR NOT y*', "axb(", "100% of snake_case", "nul\0byte École 日本語", "C:\\dir 'q'"]
    peer.finish("\n".join(said))
    herd.wait_status(peer, "idle")
    texts = {"a.b(": 0, '"': 0, '("x")': 0, "OR NOT": 0, "y*": 0, "%": 2, "_": 2, "\\": 4, "'": 4}
    for text, line in texts.items():
        assert lines(me, text) == {"peer": [said[line]]}, text
    for text in ("l\0b", "école", "日本", "日本語"):
        assert lines(me, text) == {"peer": ["nul\ufffdbyte École 日本語"]}, text
    assert lines(me, "Stand by") == lines(me, "by.") == lines(me, "y.") == {}
    with refused("too_large"):
        me.search_output(text="x" * 1001)


def test_a_line_is_found_whole_however_it_was_streamed_and_stored(herd, me):
    peer = herd.start("lead", name="peer")
    peer.say("x" * 1990 + "\nthe nee")
    until(lambda: lines(me, "the nee"))
    peer.finish("dle is here\n" + "word " * 1000 + "pin " + "word " * 1000)
    herd.wait_status(peer, "idle")
    assert lines(me, "needle") == {"peer": ["the needle is here"]}
    assert lines(me, "pin") == {"peer": [f"…{'word ' * 30}pin{' word' * 30}…"]}
    with closing(sqlite3.connect(herd.home.database)) as database:
        assert database.execute("SELECT count(*) FROM output_index('nee')").fetchone() == (1,)


@pytest.mark.slow
def test_one_that_says_it_often_hides_no_other_and_an_ended_one_is_searched_too(herd, me):
    rare, chatty = herd.start("lead", name="rare"), herd.start("lead", name="chatty")
    rare.finish("needle")
    herd.wait_status(rare, "idle")
    herd.ask("stop", session="rare")
    with closing(sqlite3.connect(herd.home.database)) as database, database:  # more than one step's worth
        database.executemany(
            "INSERT INTO transcript_entries (session_id, kind, text, created) VALUES (?, 'ran', ?, 0)",
            [(chatty.id[1:], f"needle {number}") for number in range(2500)],
        )
    newest = [f"needle {number}" for number in range(2480, 2500)]
    assert lines(me, "needle") == lines(me, "ne") == {"chatty": newest, "rare": ["needle"]}
    assert "older lines" in me.search_output(text="needle")["hint"]
    assert lines(me, "needle", limit=1) == {"chatty": ["needle 2499"]}
    assert len(lines(me, "ne", session="chatty", limit=10**30)["chatty"]) == 1000


def test_a_note_is_shown_to_the_person_as_text_and_wakes_nobody(herd, manager):
    peer = herd.start_idle("lead", name="peer")
    assert manager.leave_note(session="peer", note="Mind the\n\x1b[2Jflaky test.")["session"] == peer.id
    assert "Note for peer: Mind the \\x1b[2Jflaky test." in herd.shell("status").stdout
    assert (herd.row(peer)["status"], peer.unread) == ("idle", [])
    herd.ask("say", session="peer", text="Go on.")
    assert peer.receive("note")["from"] == "manager"
