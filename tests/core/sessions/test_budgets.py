import pytest

from tests.rig.herd import outcome_of
from tests.rig.waiting import refused, until


def spend(player, usd):
    player.update("usage_update", used=1000, size=200_000, cost={"amount": usd, "currency": "USD"})


def tokens(count):
    return {"totalTokens": count, "inputTokens": count, "outputTokens": 0}


@pytest.mark.slow
def test_a_budget_counts_finished_agents_and_stops_a_turn_until_it_is_raised(herd, manager):
    herd.configure("[limits]\nassignment_usd = 1")
    lead, other = herd.lead(manager), herd.lead(manager, "other")
    finished, working = herd.agent(lead, "finished"), herd.agent(lead, "working")
    spend(other, 0.9)
    spend(finished, 0.7)
    finished.finish()
    finished.wait_gone()
    spend(working, 0.3)

    news = manager.receive("session-status", outcome="over_budget", branch="work")
    assert "has spent $1.00, and `limits.assignment_usd` is 1." in news["text"]
    lead.wait_gone()
    working.wait_gone()
    assert (herd.work()["state"], herd.work("other")["state"]) == ("paused", "active")
    with refused("limit", "assignment_usd"):
        manager.resume_work(branch="work", instruction="Spend more.")
    assert "work stays paused" in herd.shell("resume").stdout

    herd.configure("[limits]\nassignment_usd = 2")
    assert herd.cli("resume")["restarted"] == ["work"]
    again = herd.launch_of(lead.id)
    again.receive("task", redelivered="true")
    again.finish()
    manager.receive("result", outcome="done")
    assert [message["outcome"] for message in manager.pending()] == ["resumed"]


@pytest.mark.parametrize(
    "budget",
    [
        pytest.param("assignment_usd = 1", marks=pytest.mark.slow),
        pytest.param("assignment_tokens = 500", marks=pytest.mark.slow),
        "project_usd = 1",
    ],
)
def test_the_answer_of_the_turn_that_reaches_a_budget_is_not_lost(herd, manager, budget):
    herd.configure(f"[limits]\n{budget}")
    lead = herd.lead(manager)
    spend(lead, 1.5)
    lead.finish("All done.", usage=tokens(500))
    assert manager.receive("result", outcome="done")["text"].startswith("All done.")
    manager.receive("session-status", outcome="over_budget")
    assert (herd.work()["state"], manager.pending()) == ("paused", [])
    herd.configure()
    herd.ask("resume")
    herd.wait_status(lead, "idle")


@pytest.mark.slow
def test_tokens_are_reckoned_within_a_turn_until_the_harness_counts_them(herd, manager):
    def read_and_call(used):
        lead.update("usage_update", used=used, size=200_000)
        lead.use_tool("one")
        lead.use_tool("beside it")

    herd.configure("[limits]\nassignment_tokens = 1000")
    lead = herd.lead(manager)
    read_and_call(100)
    read_and_call(200)
    until(lambda: herd.row(lead)["usage"]["tokens"] == 300)
    lead.finish(usage=tokens(550))
    manager.receive("result")
    assert herd.row(lead)["usage"]["tokens"] == 550

    manager.resume_work(branch="work", instruction="Never stop.")
    lead.receive("instruction")
    read_and_call(450)
    assert "1000 tokens" in manager.receive("session-status", outcome="over_budget")["text"]


@pytest.mark.slow
def test_a_lead_that_has_just_finished_is_not_paused_for_what_another_then_spends(herd, manager):
    herd.configure("[limits]\nproject_usd = 1")
    finished, spender = herd.lead(manager, "finished"), herd.lead(manager, "spender")
    finished.finish()
    manager.receive("result")
    spend(spender, 1)
    herd.wait_status(spender, "paused")
    assert herd.row(finished)["status"] == "idle"


@pytest.mark.slow
def test_a_projects_budget_stops_all_its_work_and_no_other_projects(herd, manager):
    herd.configure("[limits]\nproject_usd = 1\nleads = 2")
    finished, one, two = herd.finished_lead(manager, "finished"), herd.lead(manager, "one"), herd.lead(manager, "two")
    manager.delegate_work(task="Wait.", branch="waiting")
    ordinary, attached = herd.start("lead"), herd.join("lead")
    agent = herd.agent(attached)
    elsewhere = herd.lead(herd.join("manager", herd.new_repo("elsewhere")), "elsewhere")
    spend(elsewhere, 0.9)
    spend(one, 0.5)
    spend(ordinary, 0.5)

    for stopped in (one, two, ordinary, agent):
        stopped.wait_gone()
    assert "budget" in attached.receive("session-status", outcome="ended")["text"]
    assert sorted(message["session"] for message in manager.pending()) == sorted([one.id, two.id, ordinary.id])
    assert [herd.row(each)["status"] for each in (finished, elsewhere)] == ["idle", "thinking"]
    with refused("limit", "project_usd"):
        manager.delegate_work(task="More.")
    with refused("limit", "project_usd"):
        attached.delegate_agent(definition="scout", task="More.")
    with refused("limit", "project_usd"):
        herd.cli("run", "More.")
    with refused("unavailable", "budget: one is paused", "waiting cannot start"):
        herd.cli("run")
    states = {branch: herd.work(branch)["state"] for branch in ("finished", "one", "two", "waiting")}
    assert states == {"finished": "active", "one": "paused", "two": "paused", "waiting": "waiting"}
    herd.configure("[limits]\nproject_usd = 2\nleads = 2")
    until(lambda: herd.work("waiting")["state"] == "active")


@pytest.mark.slow
def test_a_manager_may_spend_a_little_more_to_report_and_the_person_is_told(herd):
    herd.configure("[limits]\nproject_usd = 10")
    run = herd.spawn("run", "Poll for ever.")
    (manager := herd.launch_of()).receive("operator")
    spend(manager, 10)
    manager.finish("I have spent it all.")
    manager.receive("session-status", outcome="over_budget")
    spend(manager, 11)
    ended = outcome_of(run)
    assert "needs you    The project has spent $10.00" in ended.stderr
    assert "The Manager cannot go on. The project has spent $11.00" in ended.stderr


@pytest.mark.slow
def test_a_lowered_budget_starts_no_further_turn_and_a_typo_lifts_none(herd, manager):
    idle, working = herd.lead(manager, "idle"), herd.lead(manager, "working")
    spend(idle, 5)
    idle.finish()
    manager.receive("result")
    herd.configure("[limits]\nassignment_usd = 1")
    manager.message_staff(branch="idle", message="One more thing.")
    manager.receive("session-status", outcome="over_budget", branch="idle")
    assert len(idle.prompts) == 1

    herd.let_wait(working)
    manager.message_staff(branch="working", message="One more thing.")
    working.receive("message")
    herd.configure("[limits]\nassignment_usdd = 100")
    spend(working, 5)
    manager.receive("session-status", outcome="over_budget", branch="working")


@pytest.mark.slow
def test_a_projects_own_budget_holds_while_its_file_is_not_trusted_and_raises_none(herd, manager):
    herd.configure("[limits]\nassignment_tokens = 10")
    herd.repo.write(".herdsman/config.toml", "[limits]\nassignment_usd = 1\nassignment_tokens = 1000\n")
    spend(herd.lead(manager, "dollars"), 1)
    herd.lead(manager, "tokens").finish(usage=tokens(10))
    for branch in ("dollars", "tokens"):
        manager.receive("session-status", outcome="over_budget", branch=branch)
    assert "herdsman trust" in herd.shell("resume").stdout


@pytest.mark.slow
def test_a_budget_in_dollars_that_cannot_hold_a_session_says_so(herd, manager):
    herd.configure("[limits]\nassignment_usd = 1")
    priced, unpriced = herd.lead(manager, "priced"), herd.lead(manager, "unpriced")
    spend(priced, 0.1)
    herd.let_wait(priced, unpriced)
    (warning,) = herd.events("session.unpriced")
    assert (warning["session"], "assignment_tokens" in warning["reason"]) == (unpriced.id, True)


@pytest.mark.slow
def test_a_projects_budget_that_is_raised_and_reached_again_is_told_again(herd, manager, owner):
    for budget in (1, 2):
        herd.configure(f"[limits]\nproject_usd = {budget}")
        spend(herd.agent(owner), 1)
        assert f"${budget}.00 in all" in manager.receive("session-status", outcome="over_budget")["text"]
