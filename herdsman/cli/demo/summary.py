"""Reads the demo's outcome from Git, the test suite and the hub's audit log, and never from the model's claims."""

from collections.abc import Sequence
from dataclasses import dataclass

from herdsman.cli.demo.project import SampleProject, SuiteRun
from herdsman.cli.demo.scenario import TASKS
from herdsman.model.api.events import Event


@dataclass(frozen=True)
class Summary:
    log: list[str]
    merged: list[str]
    worktrees: list[str]
    suite: SuiteRun
    agents: list[str]  # the Agents that sent a result
    questions: list[str]  # the branches whose Lead asked a question
    conflicts: list[str]  # the branches whose merge had a conflict
    failed_checks: list[str]  # the branches whose merge failed the check
    removals_declined: int  # worktrees that stay, as the person has not approved their goal

    @property
    def completed(self) -> bool:
        has_landed = len(self.merged) == len(TASKS) and not self.worktrees
        return self.suite.passed and (has_landed or bool(self.removals_declined))


def summarize(project: SampleProject, events: Sequence[Event]) -> Summary:
    messages = [event for event in events if event["type"] == "message.queued"]
    to_manager = [each for each in messages if each["to"] == "manager"]
    results = [each["attributes"] for each in messages if each["kind"] == "result"]

    def with_outcome(outcome: str) -> list[str]:
        return [each["attributes"]["branch"] for each in to_manager if each["attributes"].get("outcome") == outcome]

    def goal_was(state: str) -> bool:
        return any(each["type"] == f"approval.{state}" and each.get("kind") == "goal" for each in events)

    worktrees = project.worktrees()
    return Summary(
        log=project.log(),
        merged=[branch for branch in project.merged_branches() if branch in (task.branch for task in TASKS)],
        worktrees=worktrees,
        suite=project.run_suite(),
        agents=sorted(each["from"] for each in results if "agent" in each and each["outcome"] == "done"),
        questions=[each["attributes"]["from"] for each in to_manager if each["kind"] == "message"],
        conflicts=with_outcome("conflict"),
        failed_checks=with_outcome("check_failed"),
        removals_declined=len(worktrees) if goal_was("requested") and not goal_was("approved") else 0,
    )
