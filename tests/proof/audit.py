"""Checks that a workload's journal, the store, Git and the machine's processes agree."""

import collections
import re
import sqlite3
from contextlib import closing, suppress

import psutil

from tests.proof.workload import THE_PERSONS_FILES
from tests.rig.waiting import is_running

_KILLED = "status -9|signal 9"
_ASKED = """
    SELECT kind, approvals.state, outcome FROM approvals LEFT JOIN integrations ON approval_id = approvals.id
    WHERE goal_id = ? AND kind != 'remove_worktree' ORDER BY approvals.id
"""


def audit(workload):
    """Check a workload whose hub has stopped. Return what was counted."""
    journal = collections.defaultdict(list)
    for entry in workload.journal():
        journal[entry["event"]].append(entry)
    with closing(sqlite3.connect(workload.herd.home.database)) as store:
        store.row_factory = sqlite3.Row
        assert [tuple(row) for row in store.execute("PRAGMA integrity_check")] == [("ok",)]
        counted = _messages(journal, store) | _results(journal, store) | _blame(journal)
        counted |= _goals(workload, journal, store)
    return counted | _processes(workload, journal) | _git(workload, journal)


def _messages(journal, store):
    first = {}
    for message in journal["heard"]:
        assert message["id"] not in first or message.get("redelivered"), f"unmarked repeat: {message}"
        assert first.setdefault(message["id"], message)["text"] == message["text"]
    for sent in journal["accepted"]:
        assert first.get(sent["id"], {}).get("text") == sent["text"], f"lost: {sent}"
    # An Agent's mail goes with it when it has failed for good, or its Lead has.
    owed = "SELECT messages.* FROM messages LEFT JOIN sessions ON sessions.id = receiver_id WHERE role IS NOT 'agent'"
    unheard = [dict(row) for row in store.execute(owed) if f"m{row['id']}" not in first]
    assert not unheard, f"lost: {unheard}"

    order = collections.defaultdict(list)
    for message in first.values():
        order[message["sender"], message["session"]].append(int(message["id"][1:]))
    assert all(ids == sorted(ids) for ids in order.values()), f"out of order: {order}"
    return {"messages": len(first), "redeliveries": len(journal["heard"]) - len(first)}


def _results(journal, store):
    """Check that each result was reported once. Each turn's answer is a unique word."""
    heard = {each["id"]: each for each in journal["heard"] if each["kind"] == "result" and each["outcome"] == "done"}
    reports = collections.Counter(word for each in heard.values() for word in re.findall(r"report-\S+", each["text"]))
    assert set(reports.values()) == {1}, f"reported twice: {reports.most_common(1)}"
    for last in store.execute("SELECT max(id), text FROM turns WHERE outcome = 'answered' GROUP BY session_id"):
        assert last["text"] in reports, f"never reported: {dict(last)}"

    (asked,) = store.execute("SELECT count(*) FROM integrations").fetchone()
    (told,) = store.execute("SELECT count(*) FROM messages WHERE kind = 'integration' AND seat_id").fetchone()
    assert asked == told, "each request to merge has one outcome"
    return {"results": len(heard)}


def _blame(journal):
    """Check that no work was given up, called silent or timed out for a fault that passes by itself."""
    for message in journal["heard"]:
        outcome, text = message.get("outcome"), message["text"]
        assert outcome != "failed" or re.search(_KILLED, text), f"given up: {message}"
        assert outcome != "check_failed" or re.search(rf"{_KILLED}|work-\d+\.bad", text), f"blamed: {message}"
        assert outcome != "stalled" or "silent" not in text, f"called silent: {message}"
    return {"turns that the provider failed": len(journal["refused"])}


def _goals(workload, journal, store):
    """Check that each goal was handed over, asked about and landed once, and after the goal that it builds on."""
    repo, heard = workload.herd.repo, {each["id"]: each for each in journal["heard"]}.values()
    landings = repo.git("log", "--reverse", "--first-parent", "--merges", "--format=%P", "main").split()[1::2]
    places = {}
    for goal in workload.goals:
        row = store.execute("SELECT * FROM goals WHERE id = ?", [goal.id[1:]]).fetchone()
        assert row["state"] == "done"
        head = repo.head(row["branch"])
        assert landings.count(head) == 1, f"{goal.id} has not landed once"
        places[goal] = landings.index(head)
        assert not goal.after or places[goal.after] < places[goal], f"{goal.id} has landed out of its turn"
        for branch in goal.branches:
            assert repo.git("rev-list", f"{head}..{branch}") == "", f"{goal.id} lacks {branch}"
            assert repo.head(branch) not in landings, f"{branch} has landed without its goal"

        said = [each for each in heard if (each["kind"], each.get("goal")) == ("operator", goal.id)]
        assert len([each for each in said if each["text"] == goal.text]) == 1, f"not handed over once: {said}"
        assert [each["about"] for each in said if "about" in each] == [goal.question] * goal.asks
        asked = [tuple(each) for each in store.execute(_ASKED, [row["id"]])]
        # The person is asked again only about a landing that has failed, which `_blame` holds to a kill.
        rest = [each for each in asked if each[2] not in ("check_failed", "blocked")]
        assert rest == [("question", "approved", None)] * goal.asks + [("goal", "approved", "merged")], asked

    assert len([name for name in repo.branches() if name.startswith("goal-")]) == len(workload.goals)
    (shifts,) = store.execute("SELECT count(*) FROM shifts").fetchone()
    return {
        "goals": len(workload.goals),
        "goals after another": sum(bool(goal.after) for goal in workload.goals),
        "questions": sum(goal.asks for goal in workload.goals),
        "shifts": shifts,
    }


def _processes(workload, journal):
    assert not journal["overlapped"], f"launched beside its old process: {journal['overlapped']}"
    left, mark = [], f"{workload.herd.home.read_address().hub}/"
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("HERDSMAN_MARK", "").startswith(mark) and is_running(process.pid):
                left.append(process.cmdline())
                process.kill()
    assert not left, f"left running: {left}"
    return {}


def _git(workload, journal):
    repo = workload.herd.repo
    passed = (workload.folder / "passed").read_text().split()
    *moves, _ = repo.git("log", "--walk-reflogs", "--format=%T", "main").split()
    assert set(moves) <= set(passed), "the target had a tree that never passed the check"
    landings = len(workload.branches) - sum(len(goal.branches) for goal in workload.goals) + len(workload.goals)
    assert len(repo.git("rev-list", "--merges", "--first-parent", "main").split()) == landings

    history, files = repo.git("rev-list", "main").split(), repo.git("ls-tree", "--name-only", "main").split()
    assert {entry["commit"] for entry in journal["committed"]} <= set(history), "a commit is lost"
    assert {entry["name"] for entry in journal["wrote"]} <= set(files), "a file is lost"
    assert {name: repo.read(name) for name in THE_PERSONS_FILES} == THE_PERSONS_FILES
    assert repo.git("status", "--porcelain").split() == ["M", "README.md", "??", "notes.md"]
    assert [path for path in repo.worktrees() if path.parent != workload.herd.home.scratch] == [repo.path]
    repo.git("fsck", "--strict")
    return {"branches": len(workload.branches), "commits": len(journal["committed"]), "moves of the target": len(moves)}
