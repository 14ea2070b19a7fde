"""Adds a backlog to the workload: the same Manager and person take each goal from `add` to its landing."""

import time
from dataclasses import dataclass

from herdsman.model.errors import Code
from tests.proof.workload import Workload, ignoring
from tests.rig.backlog import Backlog


@dataclass(eq=False)
class Goal:
    text: str
    branches: list[str]
    asks: bool  # the Manager has a question before it delegates
    after: "Goal | None"
    id: str | None = None  # once it is added
    question: str | None = None
    last_request: str = ""  # as the person was shown it
    has_landed: bool = False


class BacklogWorkload(Workload):
    """A goal stays `open` for as long as one of its worktrees is there."""

    def __init__(self, herd, **options):
        super().__init__(herd, **options)
        self.goals, self._backlog = [], Backlog(herd)

    def add(self, *tasks, asks=False, after=None):
        """Add a goal with one branch for each list of options in `tasks`, and have a shift take it."""
        goal = Goal(f"Wish {len(self.goals)}.", [self._new_branch(*options) for options in tasks], asks, after)
        self.goals.append(goal)
        self._to_do.append((self._add, goal))
        return goal

    def interrupt_the_shift(self, seconds):
        self._to_do.append((self._stop_the_shift, seconds))

    def _react(self, kind, outcome, branch, message):
        if not (goal := self._goal_named(message.get("goal"))):
            super()._react(kind, outcome, branch, message)
        elif kind == "operator":  # the goal itself, or the answer
            self._to_do.append((self._ask if goal.asks and not goal.question else self._build, goal))
        elif branch in goal.branches and outcome == "merged":
            self.merged.add(branch)  # its worktree goes with the goal
        elif branch in goal.branches:
            super()._react(kind, outcome, branch, message)
        elif outcome == "merged":
            goal.has_landed = True
            self._to_do += [(self._see_removed, each) for each in goal.branches]
            self._to_do += [(self._remove_what_stays, each) for each in goal.branches if not _is_listed(each, goal)]
        elif kind in ("integration", "note"):  # its check was killed, or the hub reminds the Manager
            self.setbacks[f"goal's {kind} `{outcome or 'reminder'}`"] += 1
            self._to_do += [(self._finish, goal), (self._try_again_if_stuck, goal)]

    def _decide(self, request):
        goal = self._goal_named(request["goal"])
        if request["kind"] == "goal":
            goal.last_request = request["summary"]
        if request["kind"] != "question":
            super()._decide(request)
        elif goal.question:  # else the Manager's call was cut off, and after an answer it would ask a new question
            self.herd.ask("answer", id=request["id"], text="The first.")

    def _add(self, goal):
        if goal.after and not goal.after.id:
            return False
        added = {row["text"]: row["goal"] for row in self._backlog.ask("goals", all=True)["goals"]}
        goal.id = added.get(goal.text) or self._backlog.add(goal.text, after=[goal.after.id] if goal.after else [])
        self._backlog.work()
        return True

    def _stop_the_shift(self, seconds):
        self._backlog.ask("end_shift")
        self._to_do.append((self._start_a_shift, time.monotonic() + seconds))

    def _start_a_shift(self, when):
        return time.monotonic() >= when and self._backlog.work()

    def _ask(self, goal):
        goal.question = self.manager.ask_person(question="Which?", goal=goal.id)["request_id"]

    def _build(self, goal):
        for branch in goal.branches:
            self._begin(branch, goal.id)
        self._to_do.append((self._finish, goal))

    def _finish(self, goal):
        if goal.has_landed:
            return True
        if self.merged.issuperset(goal.branches) and all(map(self._is_idle, goal.branches)):
            with ignoring(Code.CONFLICT):  # it is stuck
                self.manager.finish_goal(goal=goal.id, summary="Built.")
                return True
        return False

    def _try_again_if_stuck(self, goal):
        if self._backlog.row(goal.id)["state"] == "stuck":
            self._backlog.ask("edit", goal=goal.id)
        return goal.has_landed

    def _remove_what_stays(self, branch):
        """A Git that is killed as the hub inspects a worktree keeps that out of the goal's request."""
        if is_asked := self._remove(branch):
            self.setbacks["worktree that outlived its goal"] += 1
        return is_asked

    def _see_removed(self, branch):
        """No message tells of the removals that come with a goal's landing."""
        if self.manager.inspect_staff(branch=branch)["assignment"]["state"] == "retired":
            self.open.remove(branch)
        return branch not in self.open

    def _goal_named(self, name):
        return next((goal for goal in self.goals if name and goal.id == name), None)


def _is_listed(branch, goal):
    """Whether a goal's request said that this branch's worktree would go."""
    return branch in goal.last_request.partition("their branches stay: ")[2].partition("\n")[0].split(", ")
