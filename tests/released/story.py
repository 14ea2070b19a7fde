"""Plays a long day's work on a real hub, to put rows in every table and a value in every column of `sessions`."""

import os
import subprocess
from contextlib import closing

from tests.rig.cluster import Cluster
from tests.rig.github import GitHub
from tests.rig.waiting import PATIENCE, refused, until

_ALWAYS = """notify = "true"
[roles.lead]
fallback = {fallback}
[limits]
leads = 20
park_after = {park_after}
stall_after = {stall_after}
"""


def configure(herd, more="", *, fallback="[]", park_after=0, stall_after=0):
    herd.configure(_ALWAYS.format(fallback=fallback, park_after=park_after, stall_after=stall_after) + more)
    herd.add_settings('terminal = ["sh", "-c", "cat", "{conversation}"]\n')
    for name in ("spare", "scarce"):
        herd.add_harness(name)


def place(herd, repo=None):
    return {"folder": str((repo or herd.repo).path), "environment": herd.environment}


def spend(player, usd):
    player.update("usage_update", used=1234, size=200_000, cost={"amount": usd, "currency": "USD"})


def wait_event(herd, kind, session):
    until(lambda: session in [event["session"] for event in herd.events(kind)])


def play(herd, snapshot):
    """Start the hub, play the story, and return `snapshot()` of a moment when work is under way."""
    with (
        closing(GitHub(herd)) as github,
        closing(Cluster(herd.root / "cluster")) as cluster,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as program,  # the person's own
    ):
        configure(herd)
        herd.start_hub()
        herd.start_idle("chief")
        herd.ask("pause")
        herd.ask("resume", folder=str(herd.repo.path))
        manager = herd.join("manager", agent_pid=program.pid, bridge_pid=program.pid)
        plan(herd, manager)
        merge_by_pull_request(herd, manager, github)
        review_merge_and_remove(herd, manager)
        talk_among_peers(herd)
        park(herd, manager)
        survive_a_crash(herd, manager)
        exceed_a_budget(herd)
        lose_a_machine(herd, manager, cluster)
        flaky = fail_in_every_way(herd, manager)
        leave_work_under_way(herd, manager, program.pid)
        flaky.fail()  # last, as its next try is seconds away
        until(lambda: len(herd.events("session.retrying")) == 2)
        taken = snapshot()
        herd.stop_hub()
        return taken


def plan(herd, manager):
    herd.ask("run", goal="Build the café's shop.", plan=True, check="test ! -e broken.txt", **place(herd))
    with refused("denied"):
        manager.delegate_work(task="Begin with no plan.")
    herd.ask("deny", id=manager.propose_plan(plan="1. Rewrite all.")["request_id"], reason="Too much.")
    herd.ask("approve", id=manager.propose_plan(plan="1. A cart.\n2. Taxes.")["request_id"])


def merge_by_pull_request(herd, manager, github):
    configure(herd, '[integration]\nmode = "auto"\nstrategy = "pr"')
    lead = herd.finished_lead(manager, "logo")
    manager.integrate_branch(branch="logo", expected_head=lead.head)
    manager.receive("integration", outcome="opened")
    github.pulls[0].comment("maintainer", "Looks right.")
    github.pulls[0].merge("squash")
    herd.crash()  # a new hub looks at its pull requests at once
    manager.receive("integration", outcome="merged")


def review_merge_and_remove(herd, manager):
    configure(herd, "[integration]\nreview = true")
    herd.repo.write("notes.txt", "Prices are in cents.\n")
    lead = herd.lead(manager, "cart", "Write the cart.", files=["notes.txt"], harness="played", model="large")
    manager.delegate_work(task="Add taxes.", branch="taxes", after=["cart"])
    lead.say("The cart's total is off by a cent: naïve rounding.")
    lead.update("tool_call_update", toolCallId=lead.use_tool("pytest test_cart.py"), status="completed")
    asked = lead.ask_permission(kind="execute", rawInput={"command": "git push"})
    herd.ask("deny", id=herd.approval()["id"])
    assert asked.get(timeout=PATIENCE) == "no"
    spend(lead, 0.25)
    for text, verdict in (("wrong\n", "cart.txt:1 is wrong.\nVERDICT: FAIL"), ("right\n", "VERDICT: PASS")):
        head = lead.folder.commit("cart.txt", text)
        lead.finish("The cart is written.", usage={"totalTokens": 900, "inputTokens": 800, "outputTokens": 100})
        manager.receive("result", head=head)
        manager.integrate_branch(branch="cart", expected_head=head)
        (reviewer := herd.launch_of()).receive("task")
        reviewer.finish(verdict)
        if "FAIL" in verdict:
            lead.receive("integration", outcome="review_failed")
    herd.ask("approve", id=herd.approval()["id"])
    manager.receive("integration", branch="cart", outcome="merged")
    (taxes := herd.launch_of()).receive("task")
    configure(herd)
    herd.ask("approve", id=manager.remove_worktree(branch="cart")["request_id"])

    head = taxes.folder.commit("broken.txt")
    taxes.finish()
    manager.receive("result", head=head)
    herd.ask("approve", id=manager.integrate_branch(branch="taxes", expected_head=head)["request_id"])
    taxes.receive("integration", outcome="check_failed")
    manager.stop_lead(branch="taxes")
    manager.delegate_work(task="Print receipts.", branch="receipts", after=["taxes"])


def talk_among_peers(herd):
    sleuth = herd.start_idle("lead", name="sleuth")
    careful, eager = herd.join("lead", name="careful", inbound="hold"), herd.join("lead", name="eager")
    eager.message_peer(session=careful.id, message="Have you a minute?")
    herd.ask("deny", id=herd.approval()["id"], reason="Not today.")
    careful.leave_note(session=sleuth.id, note="Knows the slow test.")
    careful.message_peer(session=sleuth.id, message="Which test is slow?", notify_when_idle=True)
    sleuth.receive("message")
    sleuth.message_peer(session=careful.id, message="test_cart.py is.", files=["notes.txt"])
    herd.let_wait(sleuth)
    herd.ask("say", session="chief", text="How is the shop?")


def park(herd, manager):
    configure(herd, park_after=0.1)
    lead = herd.lead(manager, "search", model="claude-sonnet-4-5")
    lead.folder.commit("search.txt")
    lead.finish(usage={"totalTokens": 5000, "inputTokens": 4000, "outputTokens": 1000})
    manager.integrate_branch(branch="search", expected_head=manager.receive("result", branch="search")["head"])
    wait_event(herd, "session.parked", lead.id)
    configure(herd)


def survive_a_crash(herd, manager):
    lead = herd.lead(manager, "coupons")
    herd.crash()
    (lead := herd.launch_of(lead.id)).receive("task", redelivered="true")
    lead.use_tool("make coupons")
    herd.wait_status(lead, "tool")


def exceed_a_budget(herd):
    herd.ask("resume", folder=str((blog := herd.new_repo("blog")).path))
    manager = herd.start("manager", blog, name="editor")
    spend(manager, 20)
    lead = herd.lead(manager, "feed")
    configure(herd, "project_usd = 50")
    spend(lead, 31)
    herd.wait_status(lead, "paused")
    herd.ask("pause", folder=str(blog.path))
    configure(herd)


def fail_in_every_way(herd, manager):
    """Return a Lead that is on its second try."""
    (lead := herd.lead(manager, "login")).fail("Authentication required", code=-32000)
    manager.receive("result", branch="login", outcome="failed")

    configure(herd, fallback='["spare:small"]')
    herd.lead(manager, "refunds", harness="scarce").fail("Slow down", code=429)
    (lead := herd.launch_of()).receive("task")
    lead.fail(code=401)
    herd.wait_status(lead, "blocked")
    herd.launch_of(manager.delegate_work(task="Ship.", branch="shipping", harness="scarce")["session"]).receive("task")

    configure(herd, stall_after=0.2)
    wait_event(herd, "session.stalled", herd.lead(manager, "reports").id)
    configure(herd)
    (lead := herd.lead(manager, "invoices")).fail()
    lead.receive("task", redelivered="true")
    return lead


def lose_a_machine(herd, manager, cluster):
    herd.cluster = cluster.settings(patience=10)
    configure(herd)
    worker = cluster.add("north").ready()
    lead = herd.lead(manager, "stock")
    lead.folder.commit("stock.txt")
    lead.finish()
    manager.receive("result", branch="stock")
    manager.resume_work(branch="stock", instruction="Count it again.")
    lead.receive("instruction")
    cluster.add("south").ready()
    displaced = herd.finished_lead(manager, "audit")
    worker.kill()
    herd.launch_of(lead.id).receive("instruction", redelivered="true")
    manager.resume_work(branch="audit", instruction="Look again.")
    until(lambda: "where its worktree is" in (herd.row(displaced)["reason"] or ""))
    herd.cluster = cluster.settings(patience=10, roles=[])
    configure(herd)


def leave_work_under_way(herd, manager, pid):
    borrowed = herd.finished_lead(manager, "theme")
    terminal = {"pid": pid, "posix_session": pid, "path": os.environ["PATH"], "has_terminal": True}
    herd.ask("attach", branch=borrowed.branch, folder=str(herd.repo.path), **terminal)

    lead = herd.lead(manager, "checkout")
    scout, curious, hasty = (herd.agent(lead, *each) for each in (("scout", "scout"), ("curious",), ("hasty",)))
    herd.let_wait(lead)
    scout.finish("The form is in checkout.html.")
    lead.receive("result")
    lead.folder.write("design.txt", "One page.\n")
    lead.attach_handoff(files=["design.txt"])
    herd.let_wait(lead)
    curious.ask_owner(question="Tabs or spaces?")
    curious.finish("")
    lead.receive("question")
    lead.finish("I have not decided.")
    lead.receive("session-status")
    lead.ask_permission(kind="execute", rawInput={"command": "sudo make install"})
    herd.wait_status(lead, "blocked")

    configure(herd, "[hub]\nprocesses = 1")
    wait_event(herd, "session.queued", manager.delegate_work(task="Wait.", branch="wishlist")["session"])
    hasty.heeds_cancel = False
    hasty.ask_owner(question="Which port?")
