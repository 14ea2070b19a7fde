"""Takes the goals of a backlog through their lives in random order, and compares them with a model after every step.

`test_state_machine.py` has the Leads' turns and messages. Here each Lead commits one file, and reports at once.
"""

import collections
import itertools
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.proof.search import search
from tests.rig.backlog import Backlog
from tests.rig.herd import Herd
from tests.rig.waiting import refused, until

pytestmark = pytest.mark.slow

GOALS_AT_ONCE = 2
MOST_UNFINISHED = 6
MOST_BRANCHES = 2  # of one goal
MOST_FAILED_LANDINGS = 3
REACHED = collections.Counter()  # or runs that came to none of these would pass


@dataclass(eq=False)
class Goal:
    id: str
    after: list["Goal"]
    priority: int
    state: str = "queued"
    in_shift: bool = False
    branch: str | None = None
    waiting: list[str] = field(default_factory=list)  # branches that have no Lead yet
    reported: list[str] = field(default_factory=list)  # branches that are neither merged nor dropped
    joined: list[str] = field(default_factory=list)
    inherited: set[str] = field(default_factory=set)  # the work that its own branch started with
    question: str | None = None
    failures: int = 0

    @property
    def work(self):
        return self.inherited.union(self.joined)

    @property
    def unlanded_before(self):
        """One that is done without a change of its own still stands for the goals that it was after."""
        return [goal for each in self.after for goal in (each.unlanded_before if each.state == "done" else [each])]


def is_running(goal):
    return goal.state == "running"


def on_goal(suits, **arguments):
    """Declare a rule that acts on one of the unfinished goals for which `suits` holds."""

    def suitable(machine):
        return [goal.id for goal in machine.unfinished if suits(goal)]

    chosen = st.runner().flatmap(lambda machine: st.sampled_from(suitable(machine)))
    return lambda step: precondition(suitable)(rule(name=chosen, **arguments)(step))


class Night(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        root = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.herd = self.cleanup.enter_context(Herd(root))
        self._configure(check="true")
        self.herd.start_hub()
        self.manager = self.herd.join("manager")
        self.backlog = Backlog(self.herd, self.manager)
        self.goals, self.numbers = {}, itertools.count()
        self.approved, self.worktrees = set(), {}  # each by a Lead's branch

    def teardown(self):
        self.cleanup.close()

    @property
    def unfinished(self):
        return [goal for goal in self.goals.values() if goal.state != "done"]

    @initialize()
    def begin(self):
        """Set up a goal that is ready, one that builds on it, one on its own, and one for which there is no room."""
        for after in ([], ["g1"], [], []):
            self.add(after, priority=3)
        self.work(crash=False)
        self.delegate("g1", joins=True)
        self.finish("g1", fails=False, crash=False)

    @precondition(lambda self: len(self.unfinished) < MOST_UNFINISHED)
    @rule(
        after=st.runner().flatmap(lambda self: st.lists(st.sampled_from(list(self.goals)), max_size=2, unique=True)),
        priority=st.sampled_from([1, 3]),
    )
    def add(self, after, priority):
        name = self.backlog.add("Build it.", after=after, priority=priority)
        self.goals[name] = Goal(name, [self.goals[each] for each in after], priority)

    @rule(crash=st.booleans())
    def work(self, crash):
        self.backlog.work()
        for goal in self.unfinished:
            goal.in_shift = True
        # A crash would leave it to chance whether a Lead that starts now gets its task twice.
        self._move_on(crash=crash and not any(goal.waiting for goal in self.unfinished))

    @precondition(lambda self: any(goal.in_shift for goal in self.unfinished))
    @rule()
    def stop_the_shift(self):
        self.backlog.ask("end_shift")
        for goal in self.unfinished:
            goal.in_shift = False
        REACHED["shift stopped"] += 1

    @on_goal(
        lambda goal: is_running(goal) and len(goal.waiting + goal.reported + goal.joined) < MOST_BRANCHES,
        joins=st.booleans(),
    )
    def delegate(self, name, joins):
        goal, branch = self.goals[name], f"work-{next(self.numbers)}"
        begun = self.manager.delegate_work(task="Work.", branch=branch, goal=name)
        assert begun["state"] == ("active" if goal.in_shift else "waiting")
        goal.waiting.append(branch)
        self._move_on()
        if joins and goal.in_shift:
            self.join(name)

    @on_goal(lambda goal: is_running(goal) and goal.reported)
    def join(self, name):
        goal = self.goals[name]
        goal.joined.append(branch := goal.reported.pop())
        self.manager.integrate_branch(branch=branch, expected_head=self.herd.repo.head(branch))
        self._receive("integration", branch=branch, outcome="merged", goal=name)

    @on_goal(lambda goal: goal.waiting or goal.reported)
    def drop_work(self, name):
        goal = self.goals[name]
        branches, state = (goal.waiting, "retired") if goal.waiting else (goal.reported, "dropped")
        assert self.manager.drop_work(branch=branches.pop(), reason="Not needed.")["state"] == state
        REACHED["work dropped"] += 1

    @on_goal(is_running, fails=st.booleans(), crash=st.booleans())
    def finish(self, name, fails, crash):
        goal = self.goals[name]
        if goal.waiting or goal.reported:
            with refused("conflict", *goal.waiting, *goal.reported):
                self.manager.finish_goal(goal=name, summary="Built.")
            return
        self._configure(check=f"! test -e {goal.joined[0]}" if fails and goal.joined else "true")
        self.manager.finish_goal(goal=name, summary="Built.")
        if crash:
            self.restart("crash")
        if not goal.joined:
            goal.state, goal.question = "done", None
        elif fails:
            self._receive("integration", goal=name, outcome="check_failed")
            goal.failures += 1
            goal.state = "running" if goal.failures < MOST_FAILED_LANDINGS else "stuck"
            REACHED["check_failed"] += 1
        else:
            goal.state = self.backlog.wait(name, "ready")["state"]
        self._configure(check="true")
        self._move_on()

    @on_goal(is_running)
    def give_up(self, name):
        self.goals[name].state = "stuck"
        self.manager.finish_goal(goal=name, summary="It cannot be done.", stuck=True)
        with refused("conflict", f"{name} is stuck"):
            self.manager.delegate_work(task="Work.", goal=name)
        self._move_on()

    @on_goal(lambda goal: is_running(goal) and not goal.question)
    def ask_person(self, name):
        self.goals[name].question = self.manager.ask_person(question="Which?", goal=name)["request_id"]
        self._move_on()

    @on_goal(lambda goal: goal.question, crash=st.booleans())
    def answer(self, name, crash):
        goal = self.goals[name]
        self.herd.ask("answer", id=goal.question, text="That one.")
        if crash:
            self.restart("crash")
        assert self._receive("operator", goal=name, about=goal.question)["text"].startswith("That one.")
        goal.question, goal.failures, goal.state = None, 0, "running" if goal.state == "stuck" else goal.state
        REACHED["answered"] += 1
        self._move_on()

    @on_goal(lambda goal: goal.state == "ready", crash=st.booleans())
    def approve(self, name, crash):
        goal, request = self.goals[name], self.backlog.request(name)["id"]
        if goal.unlanded_before:
            with refused("conflict", *(each.id for each in goal.unlanded_before)):
                self.herd.ask("approve", id=request)
            return
        self.herd.ask("approve", id=request)
        if crash:
            self.restart("crash")
        self._receive("integration", goal=name, outcome="merged")
        goal.state, goal.question = "done", None
        self.approved.update(goal.joined)
        until(lambda: all(self.herd.work(branch)["state"] == "retired" for branch in goal.joined))
        REACHED["landed"] += 1
        self._move_on()

    @on_goal(lambda goal: goal.state == "ready")
    def deny(self, name):
        goal = self.goals[name]
        self.herd.ask("deny", id=self.backlog.request(name)["id"], reason="Use a table.")
        assert "Use a table." in self._receive("integration", goal=name, outcome="denied")["text"]
        goal.state, goal.failures = "running", 0
        REACHED["denied"] += 1
        self._move_on()

    @on_goal(lambda goal: True)
    def edit(self, name):
        goal, text = self.goals[name], f"Build it in way {next(self.numbers)}."
        self.backlog.ask("edit", goal=name, text=text)
        if goal.state in ("running", "ready"):
            assert self._receive("operator", goal=name)["text"].endswith(text)
        goal.state, goal.failures = "running" if goal.state in ("running", "ready") else "queued", 0
        self._move_on()

    @on_goal(lambda goal: is_running(goal) and goal.in_shift, crash=st.booleans())
    def see_through(self, name, crash):
        """Take all of a goal's remaining steps, which chance would seldom put in a row."""
        goal = self.goals[name]
        if not (goal.joined or goal.reported):
            self.delegate(name, joins=False)
        while goal.reported:
            self.join(name)
        self.finish(name, fails=False, crash=False)
        self.approve(name, crash)

    @rule(how=st.sampled_from(["crash", "stop"]))
    def restart(self, how):
        (self.herd.kill_hub if how == "crash" else self.herd.stop_hub)()
        self.herd.start_hub()
        self.manager.url = self.herd.home.read_address().url
        REACHED[how] += 1

    @invariant()
    def a_goal_starts_once_and_only_when_it_is_in_a_shift_has_room_and_is_next(self):
        """`_move_on` has taken each handover that was due, so any other is too early or a second one."""
        states = {row["goal"]: row["state"] for row in self.backlog.ask("goals", all=True)["goals"]}
        assert states == {name: goal.state for name, goal in self.goals.items()}
        assert [message for message in self.manager.pending() if "goal" in message] == []
        assert self.herd.unclaimed == []

    @invariant()
    def each_ready_goal_and_each_question_has_one_request_and_nothing_else_has_any(self):
        requests = [(row["goal"], row["kind"], row.get("checked")) for row in self.herd.ask("approvals")["approvals"]]
        ready = [(goal.id, "goal", True) for goal in self.unfinished if goal.state == "ready"]
        asking = [(goal.id, "question", None) for goal in self.unfinished if goal.question]
        assert sorted(requests) == sorted(ready + asking)

    @invariant()
    def the_target_holds_the_work_of_the_done_goals_and_only_what_was_approved(self):
        done = {branch for goal in self.goals.values() if goal.state == "done" for branch in goal.joined}
        assert self._work_in("main") == done == self.approved
        assert self.herd.repo.git("status", "--porcelain") == ""

    @invariant()
    def a_goal_lands_once_and_after_those_that_it_builds_on(self):
        merges = self.herd.repo.git("log", "--reverse", "--first-parent", "--merges", "--format=%s", "main")
        landed = [self.goals[f"g{subject.split('-')[1]}"] for subject in merges.splitlines()]
        assert len(landed) == len(set(landed))
        for place, goal in enumerate(landed):
            assert not goal.unlanded_before
            assert not set(goal.after).intersection(landed[place:])

    @invariant()
    def no_work_is_lost(self):
        for goal in self.goals.values():
            assert not goal.branch or self._work_in(goal.branch) == goal.work
        assert {branch for branch, folder in self.worktrees.items() if not folder.has(branch)} == self.approved
        assert set(self.worktrees) <= set(self.herd.repo.branches())

    @invariant()
    def besides_requests_the_person_is_told_of_the_stuck_goals_alone(self):
        told = [
            (item["kind"], item["branch"]) for item in self.herd.ask("status")["concerns"] if not item["is_request"]
        ]
        assert told == [("stuck_goal", goal.branch) for goal in self.unfinished if goal.state == "stuck"]

    def _move_on(self, crash=False):
        """Expect all that the hub now does by itself: it hands over goals, and starts the work that has waited."""
        if crash:
            self.restart("crash")
        while goal := self._next_goal():
            branch = self._receive("operator", goal=goal.id)["branch"]
            if not goal.branch:
                earlier = [each.work for each in goal.unlanded_before]
                needs_target = len(earlier) == 0 or any(each.state == "done" for each in goal.after)
                goal.inherited = set().union(*earlier, self.approved if needs_target else ())
            assert branch == (goal.branch or branch)
            goal.state, goal.branch = "running", branch
        for goal in self.unfinished:
            while goal.waiting and goal.in_shift and is_running(goal):
                self._play_lead(branch := goal.waiting.pop(0))
                goal.reported.append(branch)

    def _next_goal(self):
        if sum(is_running(goal) and not goal.question for goal in self.unfinished) >= GOALS_AT_ONCE:
            return None
        queued = [goal for goal in self.unfinished if goal.state == "queued" and goal.in_shift]
        free = [goal for goal in queued if all(each.state == "ready" for each in goal.unlanded_before)]
        return min(free, key=lambda goal: goal.priority, default=None)

    def _play_lead(self, branch):
        lead = self.herd.launch_of(until(lambda: self.herd.work(branch)["session"]))
        lead.receive("task")
        lead.folder.commit(branch)
        lead.finish()
        self.worktrees[branch] = lead.folder
        self._receive("result", branch=branch, outcome="done")

    def _receive(self, kind, **attributes):
        """Like the Manager's `receive`, which would wait for a second where the message wakes nobody."""
        wanted = {"kind": kind, **attributes}.items()
        until(lambda: any(message.items() >= wanted for message in self.manager.pending()))
        return self.manager.receive(kind, **attributes)

    def _work_in(self, branch):
        """Each Lead's file has the name of its branch."""
        return set(self.herd.repo.git("ls-tree", "--name-only", branch).split()) - {"README.md"}

    def _configure(self, check):
        self.herd.configure(f'[limits]\ngoals = {GOALS_AT_ONCE}\nleads = 100\n[integration]\ncheck = "{check}"')


def test_goals_keep_their_promise_after_every_step_of_any_order():
    search(Night, runs=6, steps=20)
    assert set(REACHED) >= {"landed", "denied", "answered", "work dropped", "shift stopped", "crash"}


@pytest.mark.parametrize(
    "steps",
    [
        [
            ("delegate", "g2", True),
            ("finish", "g2", False, True),
            ("approve", "g2", False),
            ("deny", "g1"),
            ("delegate", "g1", True),
            ("finish", "g1", False, False),
            ("approve", "g1", True),
            ("approve", "g2", True),
        ],
        [
            ("delegate", "g2", True),
            ("ask_person", "g2"),
            *[("finish", "g2", True, False)] * MOST_FAILED_LANDINGS,
            ("edit", "g2"),
            ("stop_the_shift",),
            ("delegate", "g3", False),
            ("give_up", "g3"),
            ("work", False),
            ("answer", "g2", True),
            ("edit", "g3"),
            ("finish", "g4", False, False),
            ("drop_work", "g3"),
        ],
        [
            ("add", ["g1"], 1),
            ("add", ["g5"], 1),
            ("work", False),
            ("give_up", "g3"),
            ("finish", "g5", False, False),
            ("see_through", "g6", False),
            ("approve", "g1", False),
            ("approve", "g6", False),
        ],
    ],
    ids=["landing order", "stuck", "after a goal with no change"],
)
def test_goals_keep_their_promise_in_orders_that_chance_seldom_takes(steps):
    machine = Night()
    with machine.cleanup:
        machine.begin()
        for name, *arguments in steps:
            getattr(machine, name)(*arguments)
            for each in machine.invariants:
                each.function(machine)
