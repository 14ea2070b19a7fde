"""Drives a herd's backlog, as the person and as its Manager."""

from tests.rig.waiting import until


class Backlog:
    def __init__(self, herd, manager=None):
        self._herd, self.manager = herd, manager

    def ask(self, command, **arguments):
        return self._herd.ask(command, folder=str(self._herd.repo.path), **arguments)

    def add(self, text="Add a page.", **flags):
        return self.ask("add", text=text, **flags)["goals"][0]["goal"]

    def work(self, **limits):
        return self.ask("work", environment=self._herd.environment, **limits)

    def row(self, goal):
        return next(row for row in self.ask("goals", all=True)["goals"] if row["goal"] == goal)

    def wait(self, goal, state):
        return until(lambda: (row := self.row(goal))["state"] == state and row)

    def start(self, text="Add a page.", **flags):
        """Add a goal and a shift, and return the goal once the Manager has it."""
        goal = self.add(text, **flags)
        self.work()
        self.manager.receive("operator", goal=goal)
        return goal

    def build(self, goal, branch, file=None, text="text\n", **more):
        """Have a Lead commit one file, which joins the goal's branch."""
        lead = self._herd.lead(self.manager, branch, goal=goal, **more)
        lead.folder.commit(file or f"{branch}.txt", text)
        self.join(lead)
        return lead

    def join(self, lead):
        lead.finish(f"Wrote {lead.branch}.")
        lead.result = self.manager.receive("result", branch=lead.branch)
        self.manager.integrate_branch(branch=lead.branch, expected_head=lead.folder.head())
        self.manager.receive("integration", branch=lead.branch, outcome="merged")

    def finish(self, goal, state="ready"):
        self.manager.finish_goal(goal=goal, summary=f"{goal} is built.")
        return self.wait(goal, state)

    def request(self, goal):
        rows = self._herd.ask("approvals")["approvals"]
        return next((row for row in rows if (row["kind"], row["goal"]) == ("goal", goal)), None)
