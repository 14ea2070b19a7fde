import pytest

from tests.rig.waiting import refused, until

pytestmark = pytest.mark.slow


@pytest.mark.anywhere
@pytest.mark.parametrize("strategy", ["merge", "squash", "ff-only"])
def test_a_goal_is_built_unasked_and_lands_with_one_approval(herd, manager, backlog, strategy):
    herd.configure(f'[integration]\nstrategy = "{strategy}"\ncheck = "true"')
    goal, before = backlog.start("Add a price list,\nin <euros>."), herd.repo.head()
    schema = backlog.build(goal, "schema")
    page = backlog.build(goal, "page", after=["schema"])
    assert page.folder.has("schema.txt")
    assert "Add a price list,\nin <euros>." in page.prompts[0]
    assert "> Wrote schema." in page.prompts[0]
    assert herd.ask("approvals")["approvals"] == []

    backlog.finish(goal)
    request = backlog.request(goal)
    assert (request["checked"], request["review"], herd.repo.head()) == (True, f"{goal} is built.", before)
    assert "Wrote page." in request["report"]
    assert "worktrees go, and their branches stay: schema, page" in request["summary"]
    assert "page.txt" in backlog.ask("diff", branch=goal)["stat"]
    backlog.ask("approve", id=goal)
    backlog.wait(goal, "done")
    assert herd.repo.has("schema.txt")
    assert herd.repo.has("page.txt")
    assert (len(herd.repo.git("log", "--oneline").splitlines()) == 2) == (strategy == "squash")
    until(lambda: not (schema.folder.path.exists() or page.folder.path.exists()))
    assert [row["goal"] for row in herd.ask("stats")["goals"]] == [goal]


def test_a_goal_finishes_only_once_its_work_is_merged_or_dropped(herd, manager, backlog):
    goal = backlog.start()
    lead = herd.finished_lead(manager)
    manager.delegate_work(task="Later.", branch="later", after=["work"])
    with refused("conflict", "neither merged nor dropped: work, later"):
        manager.finish_goal(goal=goal, summary="Done.")
    assert manager.drop_work(branch="later", reason="Not needed.")["state"] == "retired"
    assert manager.drop_work(branch="work", reason="A dead end.")["state"] == "dropped"
    lead.wait_gone()
    for call in (
        lambda: manager.resume_work(branch="work", instruction="More."),
        lambda: manager.integrate_branch(branch="work", expected_head=lead.head),
    ):
        with refused("retired", "A dead end."):
            call()
    assert backlog.finish(goal, "done")["reason"] == "It needed no change."
    assert (lead.folder.has("work.txt"), herd.ask("status")["concerns"]) == (True, [])
    assert [offer["branch"] for offer in backlog.ask("review_cleaning")["offers"]] == ["work"]


def test_a_conflict_is_named_beforehand_and_mended_by_a_merge_that_changes_no_file(herd, manager, backlog):
    one, other = backlog.start("One."), backlog.start("Other.")
    with refused("invalid_argument", f"{one} (One.), {other} (Other.)"):
        manager.delegate_work(task="For which?")
    backlog.build(one, "one", "README.md", "one\n")
    lead = backlog.build(other, "other", "README.md", "other\n")
    assert f"Conflicts with the goal {one} (One.) in: README.md" in lead.result["text"]
    for goal in (one, other):
        backlog.finish(goal)
    assert f"Conflicts with the goal {one}" in backlog.request(other)["summary"]
    assert f"Conflicts with the goal {other}" in backlog.request(one)["summary"]

    assert len(herd.cli("approve", "--all", "--yes")["approvals"]) == 2
    assert "git merge main" in manager.receive("integration", goal=other, outcome="conflict")["text"]
    assert backlog.row(other)["reason"].startswith("runs again: goal-2-other conflicts with main")
    backlog.ask("end_shift")
    (row,) = (row for row in backlog.ask("report")["goals"] if row["goal"] == other)
    assert (row["check"], "conflicts with main" in row["reason"], "`herdsman work`" in row["reason"]) == (
        None,
        True,
        True,
    )
    backlog.work()
    manager.resume_work(branch="other", instruction="Merge main.")
    lead.receive("instruction")
    lead.folder.git("merge", "--quiet", "--strategy=ours", "--no-edit", "main")
    backlog.join(lead)
    assert f"git diff {herd.repo.head()[:10]}..." in lead.result["text"]
    backlog.finish(other)
    backlog.ask("approve", id=other)
    backlog.wait(other, "done")
    assert herd.repo.read("README.md") == "other\n"


def test_the_third_failed_landing_makes_a_goal_stuck(herd, manager, backlog):
    goal = backlog.start()
    backlog.build(goal, "work")
    herd.configure('[integration]\ncheck = "! test -e work.txt"')
    for state in ("running", "running", "stuck"):
        manager.finish_goal(goal=goal, summary="Done.")
        manager.receive("integration", goal=goal, outcome="check_failed")
        assert backlog.row(goal)["state"] == state
    assert herd.events("approval.requested") == []


def test_a_denial_has_a_goal_run_again_and_new_leads_get_the_persons_words(herd, manager, backlog):
    backlog.build(goal := backlog.start(), "work")
    backlog.finish(goal)
    backlog.ask("end_shift")
    assert "`herdsman work` carries it on" in backlog.ask("deny", id=goal, reason="Use a table.")["warnings"][0]
    assert "Use a table." in manager.receive("integration", goal=goal, outcome="denied")["text"]
    assert (backlog.row(goal)["state"], herd.repo.has("work.txt")) == ("running", False)

    herd.ask("answer", id=manager.ask_person(question="How wide?")["request_id"], text="Two columns.")
    backlog.work()
    first_prompt = herd.lead(manager, "table").prompts[0]
    assert ("Use a table." in first_prompt, "answered: Two columns." in first_prompt) == (True, True)


def test_goals_build_on_each_other_and_land_in_that_order(herd, manager, backlog):
    herd.configure('[integration]\nstrategy = "squash"')
    left, right = backlog.add("Left."), backlog.add("Right.")
    both = backlog.add("Both.", after=[left, right], priority=1)
    backlog.work()
    for goal, name in ((left, "left"), (right, "right"), (both, "both")):
        manager.receive("operator", goal=goal)
        lead = backlog.build(goal, name)
        backlog.finish(goal)
    assert lead.folder.has("left.txt")
    assert lead.folder.has("right.txt")
    assert f"> {left} is built." in lead.prompts[0]
    assert "left.txt" not in backlog.ask("diff", branch=both)["stat"]
    with refused("conflict", f"builds on {left}, {right}"):
        backlog.ask("approve", id=both)
    assert [row["goal"] for row in herd.cli("approve", "--all", "--yes")["approvals"]] == [left, right, both]
    backlog.wait(both, "done")
    assert herd.repo.git("show", "--name-only", "--format=").split() == ["both.txt"]


def test_a_goal_cannot_be_freed_from_one_whose_work_it_holds(backlog):
    backlog.build(first := backlog.start("First."), "first")
    backlog.finish(first)
    later = backlog.start("Later.", after=[first])
    with refused("conflict", f"started from the work of {first}"):
        backlog.ask("edit", goal=later, after=[])


def test_a_goal_is_stuck_if_those_that_it_builds_on_conflict(herd, manager, backlog):
    earlier = [backlog.start("One."), backlog.start("Other.")]
    later = backlog.add("Later.", after=earlier)
    backlog.work()
    for goal in earlier:
        backlog.build(goal, f"for-{goal}", "README.md", goal)
        backlog.finish(goal)
    assert "conflict in: README.md" in backlog.wait(later, "stuck")["reason"]


def test_the_rules_that_ask_the_person_are_judged_once_on_the_landing(herd, manager, backlog):
    herd.merge_unasked()
    herd.add_policy('forbid (principal, action, resource is Work) unless { resource.target == "main" };')
    plain, guarded = backlog.start("Plain."), backlog.start("Guarded.")
    lead = backlog.build(plain, "plain")
    backlog.build(guarded, "guarded", ".herdsman/agents/notes.txt")
    backlog.finish(guarded)
    backlog.finish(plain, "done")
    assert "changes .herdsman/" in backlog.request(guarded)["summary"]
    assert (herd.repo.has("plain.txt"), herd.work("plain")["state"]) == (True, "active")
    assert lead.folder.path.exists()


def test_with_merging_off_a_goal_is_ready_with_no_request_until_the_person_merges_it(herd, manager, backlog):
    herd.configure('[integration]\nmode = "off"')
    lead = backlog.build(goal := backlog.start(), "work")
    row = backlog.finish(goal)
    assert (row["reason"], backlog.request(goal)) == (f"waits for you to merge {row['branch']}", None)
    herd.repo.git("merge", "--quiet", row["branch"])
    backlog.wait(goal, "done")
    assert lead.folder.path.exists()


def test_a_goal_takes_no_new_work_while_its_landing_is_checked(herd, manager, backlog, latch):
    backlog.build(goal := backlog.start(), "page")
    herd.merge_unasked(check=latch.line)
    manager.finish_goal(goal=goal, summary="Done.")
    latch.wait()
    with refused("conflict", "being checked"):
        manager.delegate_work(task="More.", goal=goal)
    latch.release()
    backlog.wait(goal, "done")
