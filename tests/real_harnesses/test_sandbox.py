"""Each program under bubblewrap."""

import shutil

import pytest

from tests.real_harnesses.test_story import assigned_lead


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_lead_commits_and_resumes_inside_and_cannot_reach_the_hub_or_the_hooks(herd, manager, program, cast):
    herd.add_settings("sandbox = true\n")
    lead = assigned_lead(herd, manager, program, cast(program))
    lead.use(program.write(lead.folder.path / "a.txt", "text\n"))
    lead.use(program.run("git add a.txt && git commit -q -m 'Write a.txt'"))
    hook = herd.repo.path / ".git/hooks/planted"
    lead.folder.write("reach.sh", f"touch {hook}; cat {herd.home.path}/hub.json")  # the policy reads no script
    shown = lead.use(program.run_unconfined("sh reach.sh"))
    assert not hook.exists()
    assert herd.home.read_address().token not in shown
    assert "No such file" in shown
    lead.use(program.mcp("message_supervisor", message="From inside."))
    manager.receive("message", text="From inside.")
    lead.request.say("Wrote a.txt.")
    assert "1 commit ahead" in manager.receive("result", outcome="done")["text"]

    manager.stop_lead(branch="work")
    manager.resume_work(branch="work", instruction="Go on.")
    lead.listen()
    assert herd.events("session.launched")[-1]["resumed"]
