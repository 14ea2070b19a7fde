from herdsman.model.proof_text import ONLY_AT_AN_IMPORT
from herdsman.model.report_text import as_markdown, as_text

LONG = "A summary that goes on. " * 50


def goal(number, state, **more):
    row = {"goal": f"g{number}", "state": state, "title": "A title " * 10, "reason": None, "summary": LONG}
    row |= {"target": "main", "proof": None, "proof_text": "", "accepted": False}
    row |= {"files": ["src/a_b.py"], "added": 40, "removed": 3, "check": "passed", "failed_checks": 1, "conflicts": 0}
    row |= {"proof": None, "proof_text": ""}
    row |= {"usage": {"tokens": 1000, "usd": 1.2}, "seconds": 250, "commands": [f"herdsman diff g{number}"]}
    return row | more


def report(*goals):
    empty = {key: [] for key in ("work", "waiting", "concerns", "warnings")}
    usage = {"tokens": None, "usd": 12.5}
    return {
        "project": "/shop",
        "since": "2026-01-01T22:00:00+00:00",
        "shift": None,
        "usage": usage,
        "goals": goals,
        **empty,
    }


def test_ten_goals_fit_a_screen():
    states = ["ready"] * 4 + ["done"] * 4
    stuck = (goal(number, "stuck", reason=LONG) for number in (9, 10))
    lines = as_text(report(*map(goal, range(1, 9), states), *stuck), 100).splitlines()
    assert (len(lines) <= 42, max(map(len, lines))) == (True, 100)
    assert "4 ready, 4 done, 2 stuck. They cost $12.50, with the Manager." in lines[0]
    assert "1 file +40 -3, check passed after 1 failure, $1.20, 0:04:10  →  herdsman diff g1" in lines[5]


def test_an_agents_words_stay_text_in_markdown():
    summary = "# Hi\n![x](http://evil) <img src=x> _so_ snake_case"
    shown = as_markdown(report(goal(1, "done", summary=summary, files=["a`b.py"])))
    assert "> \\# Hi\n> !\\[x\\](http://evil) \\<img src=x\\> \\_so\\_ snake_case" in shown
    assert "Files: `` a`b.py ``" in shown


def test_a_proof_is_told_in_a_line_with_its_caveat():
    text = "Proof: weakened. They fail.\n  one fails\n  two is missing\nWhat it changes in the tests:\n> -assert"
    night = report(
        goal(1, "ready", proof="weakened", proof_text=text),
        goal(2, "done", proof="proven", proof_text=f"They fail {ONLY_AT_AN_IMPORT}.", accepted=True),
    )
    shown = as_text(night | {"waiting": [{"goal": "g1", "kind": "goal"}]}, 200)
    assert "    Proof: weakened. They fail. one fails; two is missing\n" in shown
    assert ("herdsman approvals" in shown, "accept passed, proven only by an import" in shown) == (True, True)
