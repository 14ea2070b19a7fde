from typing import Any

import psutil
import pytest

from herdsman.hub.arguments import NoArguments
from herdsman.hub.declare import command, tool
from herdsman.model.api.commands import HubStatus
from tests.rig.waiting import refused


@pytest.mark.parametrize("declare", [command(), tool()], ids=["command", "tool"])
@pytest.mark.parametrize("result", [dict[str, Any], HubStatus | None, list[HubStatus]], ids=str)
def test_a_use_case_must_return_a_typed_dict(declare, result):
    async def untyped(call, arguments: NoArguments) -> result: ...

    with pytest.raises(TypeError, match=r"untyped returns .* Give it a TypedDict"):
        declare(untyped)


def project_ids(herd):
    return {row["root"]: row["id"] for row in herd.ask("projects")["projects"]}


@pytest.mark.slow
def test_a_project_id_stands_for_its_folder(herd, manager):
    other = herd.new_repo("other")
    leads = {herd.repo.path: herd.lead(manager, "same"), other.path: herd.lead(herd.join("manager", other), "same")}
    ids = project_ids(herd)
    assert ids.keys() == set(map(str, leads))
    for root, lead in leads.items():
        head = lead.folder.commit(f"{root.name}.txt")
        assert herd.ask("diff", branch="same", project=ids[str(root)])["head"] == head
    assert herd.ask("pause", project=ids[str(other.path)])["project"] == str(other.path)


def test_a_command_that_needs_a_project_takes_exactly_one_that_exists(herd, manager):
    (project,) = project_ids(herd).values()
    with refused("invalid_argument", "`folder` is missing"):
        herd.ask("run", goal="Work.")
    with refused("invalid_argument", "either `folder` or `project`"):
        herd.ask("pause", folder=str(herd.repo.path), project=project)
    for unknown in ("p99", "s1", "p" + "9" * 30):
        with refused("not_found", f"no project `{unknown}`"):
            herd.ask("pause", project=unknown)


def test_a_goal_needs_neither_a_folder_nor_an_environment(cold_herd):
    cold_herd.environment["SET_FOR_THE_HUB"] = "yes"
    cold_herd.start_hub()
    cold_herd.join("lead")  # which makes the project known
    (project,) = project_ids(cold_herd).values()
    manager = cold_herd.launch_of(cold_herd.ask("run", goal="Work.", project=project)["manager"]["session"])
    assert manager.receive("operator")["text"] == "Work."
    row = cold_herd.row(manager)
    assert (row["folder"], psutil.Process(row["pid"]).environ()["SET_FOR_THE_HUB"]) == (str(cold_herd.repo.path), "yes")
