"""Each program on a machine of a cluster, where alone it is installed and logged in."""

from contextlib import closing

import pytest

from herdsman.settings.home import Home
from tests.real_harnesses.conftest import INSTALLED
from tests.real_harnesses.test_story import assigned_lead
from tests.rig.cluster import Cluster


@pytest.fixture
def machine(cold_herd):
    with closing(Cluster(cold_herd.root / "cluster")) as cluster:
        (home := Home((worker := cluster.add("north")).home)).create()
        home.harnesses.symlink_to(INSTALLED)
        cold_herd.home.harnesses.unlink()
        cold_herd.repo.add_remote()
        cold_herd.add_settings(cluster.settings())
        yield worker.ready()


def test_a_lead_commits_calls_a_tool_and_resumes_there(machine, herd, manager, program, cast):
    lead = assigned_lead(herd, manager, program, cast(program, home=machine.folder))
    assert lead.folder.path.is_relative_to(machine.home)
    lead.use(program.write(lead.folder.path / "a.txt", "text\n"))
    lead.use(program.run("git add a.txt && git commit -q -m 'Write a.txt'"))
    lead.use(program.mcp("message_supervisor", message="From afar."))
    manager.receive("message", text="From afar.")
    lead.request.say("Wrote a.txt.")
    manager.receive("result", outcome="done", head=lead.folder.head())
    assert herd.repo.git("show", "work:a.txt") == "text"

    manager.stop_lead(branch="work")
    manager.resume_work(branch="work", instruction="Go on.")
    lead.listen()
    assert herd.events("session.launched")[-1]["resumed"]
