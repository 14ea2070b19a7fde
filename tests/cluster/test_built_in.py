from herdsman.cli.demo.model_server import serve_model
from tests.end_to_end.test_own_repository import GOAL, NEW_FUNCTION, script


def test_the_built_in_harness_runs_there_with_the_machines_own_key(herd, manager, cluster):
    herd.merge_unasked('[roles.lead]\nharness = "builtin"\nmodel = "openai:scripted"')
    herd.repo.commit("herdsman/model/text.py", "")
    with serve_model(script) as url:
        cluster.add("north", OPENAI_BASE_URL=url, OPENAI_API_KEY="dummy").ready()
        manager.delegate_work(task=GOAL, branch="work")
        result = manager.receive("result", outcome="done")
    manager.integrate_branch(branch="work", expected_head=result["head"])
    manager.receive("integration", outcome="merged")
    assert herd.repo.read("herdsman/model/text.py") == NEW_FUNCTION
