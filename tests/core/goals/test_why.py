import pytest

from tests.rig.waiting import refused

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("strategy", ["merge", "squash", "ff-only"])
def test_a_line_leads_to_its_goal_its_task_and_its_report(herd, manager, backlog, strategy):
    herd.merge_unasked(strategy=strategy)
    goal = backlog.start("Add a page.")
    backlog.build(goal, "first", "src/a page é.txt", "one\n", task="Write line one.")
    backlog.build(goal, "second", "src/a page é.txt", "one\ntwo\n", task="Write line two.")
    backlog.finish(goal, "done")
    herd.repo.commit("src/a page é.txt", "zero\none\ntwo\n")

    own, one, two = (herd.cli("why", f"a page é.txt:{line}", cwd=herd.repo.path / "src") for line in (1, 2, 3))
    assert (own["goal"], own["branch"], own["commit"]) == (None, None, herd.repo.head())
    assert (one["goal"]["goal"], one["task"], one["report"]) == (goal, "Write line one.", "Wrote first.")
    assert (two["branch"], herd.cli("why", "HEAD^")["goal"]["goal"]) == ("second", goal)
    assert "Write line two." in herd.shell("why", "src/a page é.txt:3").stdout


def test_what_a_lead_only_took_in_is_not_its_work(herd, manager, backlog):
    herd.merge_unasked()
    goal = backlog.start()
    lead = herd.lead(manager, goal=goal)
    unmerged = lead.folder.commit("work.txt")
    assert herd.cli("why", unmerged)["branch"] == "work"
    herd.repo.commit("own.txt")
    lead.folder.git("merge", "--quiet", "--no-edit", "main")
    backlog.join(lead)
    backlog.finish(goal, "done")
    assert [herd.cli("why", f"{file}:1")["branch"] for file in ("work.txt", "own.txt")] == ["work", None]


def test_the_log_tells_the_story_without_the_store(herd, manager, backlog):
    herd.merge_unasked()
    goal = backlog.start("Add a page.\n\nSigned-off-by: nobody")
    backlog.build(goal, "page", task="Write it.\x1b[2J")
    backlog.finish(goal, "done")
    message = herd.repo.git("log", "-1", "--format=%B", "HEAD^2")
    assert "Goal:\n> Add a page.\n>\n> Signed-off-by: nobody\n\nTask:\n> Write it.\\x1b[2J" in message
    assert (
        herd.repo.git("log", "-1", "--format=%(trailers)", "HEAD^2") == f"Herdsman-Goal: {goal}\nHerdsman-Branch: page"
    )

    herd.repo.git("clone", "--quiet", ".", herd.root / "clone")
    found = herd.cli("why", "page.txt:1", cwd=herd.root / "clone")
    assert (found["goal"], found["branch"], found["merge"]) == (None, "page", message)


def test_what_git_does_not_know_is_explained(herd):
    herd.repo.write("README.md", "changed\n")
    for subject, words in (
        ("README.md:1", "not committed"),
        ("README.md:9", "no line 9"),
        ("x:1", "no line 1"),
        ("nope", "no commit"),
    ):
        with refused("not_found", words):
            herd.cli("why", subject)
