"""Plays a Manager and a person who take each branch from delegation to removal, whatever is killed meanwhile."""

import collections
import http.client
import json
import os
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from herdsman.client.connection import running_hub
from herdsman.model.errors import Code, HerdsmanError
from tests.rig.waiting import PATIENCE, until

THE_PERSONS_FILES = {"README.md": "An edit that is not committed.\n", "notes.md": "A file that Git does not know.\n"}
_CUT_OFF = (OSError, http.client.HTTPException, StopIteration, ValueError, KeyError)
_STALE_LOCK_SECONDS = 3


class Workload:
    def __init__(self, herd, *, seconds_a_step=0, settings="", folder=None):
        """`settings` begin in [integration]. The journal goes into `folder`, which must never be full."""
        self.herd, self.folder = herd, (folder or herd.root) / "workload"
        self.folder.mkdir()
        agent = [sys.executable, "-IS", str(Path(__file__).with_name("scripted_agent.py")), str(self.folder)]
        check = f"sleep {seconds_a_step}; ! ls *.bad && git rev-parse 'HEAD^{{tree}}' >> '{self.folder}/passed'"
        herd.home.config.write_text(
            f"[harnesses.scripted]\ncommand = {json.dumps([*agent, str(seconds_a_step)])}\n"
            f"[worktrees]\nsetup = 'true'\n[integration]\ncheck = {json.dumps(check)}\n{settings}"
        )
        for name, text in THE_PERSONS_FILES.items():
            herd.repo.write(name, text)
        herd.start_hub()
        self.manager = herd.join("manager")
        # While goals of the backlog run, other work has to name a goal too.
        self._run = herd.ask("run", goal="Work.", folder=str(herd.repo.path), environment=herd.environment)["goal"]
        herd.stop_hub()
        self.branches, self.open, self.merged = {}, set(), set()
        self.setbacks = collections.Counter()  # what the Manager or the person had to deal with
        self._to_do, self._handled = collections.deque(), set()

    @contextmanager
    def keeping_a_hub(self, alter=None):
        """Start a new hub whenever the last one dies, as a service manager would."""

        def keep():
            while not over.is_set():
                self.hub = self.herd.launch_hub(alter)
                while self.hub.is_alive() and not over.wait(0.01):
                    pass

        over, self.hub = threading.Event(), None
        (keeper := threading.Thread(target=keep)).start()
        try:
            until(lambda: self.hub)
            yield
        finally:
            over.set()
            keeper.join()
            until(lambda: running_hub(self.herd.home) or not self.hub.is_alive())
            self.hub.close()
            until(lambda: not self.hub.is_alive())

    def delegate(self, *options):
        self._begin(self._new_branch(*options), self._run)

    def work_until(self, condition):
        deadline = time.monotonic() + 3 * PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"stuck with {self.open}, and to do: {list(self._to_do)}"
            news = len(self._handled)
            self._attempt(self._listen)
            self._attempt(self._approve)
            for _ in range(len(self._to_do)):
                if not self._attempt(*(step := self._to_do.popleft())):
                    self._to_do.append(step)
            if len(self._handled) > news:
                deadline = time.monotonic() + 3 * PATIENCE

    def finish(self):
        self.work_until(lambda: not self.open)

    def wait_for_a_turn(self):
        """Wait until a model is next given a turn, which after an outage takes the hub's first wait of a minute."""

        def turns():
            return (self.folder / "journal").read_text().count('"event": "prompted"')

        before, deadline = turns(), time.monotonic() + 3 * PATIENCE
        while turns() == before:
            assert time.monotonic() < deadline, "the work did not go on"
            time.sleep(0.5)

    def journal(self):
        return [json.loads(line) for line in (self.folder / "journal").read_text().splitlines()]

    def _new_branch(self, *options):
        branch = f"work-{len(self.branches)}"
        self.branches[branch] = " ".join([branch, *options])
        self.open.add(branch)
        return branch

    def _begin(self, branch, goal):
        self._to_do += [(self._delegate, branch, goal), (self._write_to, branch), (self._write_to, branch)]

    def _attempt(self, step, *arguments):
        """Try a step, and return whether it is done. A call that was cut off may still have had its effect."""
        self.manager.url = until(lambda: running_hub(self.herd.home))["url"]
        try:
            return step(*arguments) is not False
        except _CUT_OFF:
            return False
        except HerdsmanError as error:
            if error.code is not Code.UNAVAILABLE:
                raise
            self._clear_stale_locks()
            return False
        finally:
            self._read()

    def _read(self):
        while self.manager.unread:
            message = self.manager.unread.pop(0)
            self._note("heard", **{**message, "sender": message.get("session"), "session": self.manager.id})
            if message["id"] not in self._handled:
                self._handled.add(message["id"])
                self._react(message["kind"], message.get("outcome"), message.get("branch"), message)

    def _react(self, kind, outcome, branch, message):
        if outcome in ("failed", "blocked", "unsafe"):
            self.setbacks[f"{kind} `{outcome}`"] += 1
        match kind, outcome:
            case "result", "failed":
                self._to_do.append((self._restart, branch))
            case ("result", "done") | ("integration", "blocked" | "stale"):
                self._to_do.append((self._integrate, branch))
            case "integration", "merged":
                self.merged.add(branch)
                self._to_do.append((self._remove, branch))
            case "removal", "unsafe":
                self._to_do.append((self._remove, branch))
            case "removal", "removed":
                self.open.remove(branch)

    def _listen(self):
        self.manager.wait_for_messages(timeout=0.05 if self._to_do else 0.5)

    def _approve(self):
        for request in self.herd.ask("approvals")["approvals"]:
            self._decide(request)

    def _decide(self, request):
        with ignoring(Code.CONFLICT, Code.UNSAFE):  # the Manager hears of these, or a goal before it has yet to land
            self.herd.ask("approve", id=request["id"])

    def _delegate(self, branch, goal):
        with ignoring(Code.CONFLICT):
            self.manager.delegate_work(task=self.branches[branch], branch=branch, goal=goal)

    def _write_to(self, branch):
        if branch in self.merged:
            return True
        with ignoring(Code.NOT_FOUND, Code.CONFLICT, Code.RETIRED):  # it has no Lead yet
            sent = self.manager.message_staff(branch=branch, message=(text := f"news-{time.monotonic()}"))
            self._note("accepted", session=self.manager.id, id=sent["id"], text=text)
            return True
        return False

    def _restart(self, branch):
        self.manager.resume_work(branch=branch, instruction="Go on.")

    def _integrate(self, branch):
        self._clear_stale_locks()
        if branch not in self.merged and self._is_idle(branch):
            with ignoring(Code.CONFLICT, Code.STALE):
                self.manager.integrate_branch(branch=branch, expected_head=self.herd.repo.head(branch))
                return True
        return branch in self.merged

    def _remove(self, branch):
        if branch in self.open and self._is_idle(branch):
            with ignoring(Code.CONFLICT, Code.RETIRED):
                self.manager.remove_worktree(branch=branch)
                return True
        return branch not in self.open

    def _is_idle(self, branch):
        lead = self.manager.inspect_staff(branch=branch)
        return lead["status"] in ("idle", "paused", "ended") and not (lead["undelivered"] or lead["agents"])

    def _clear_stale_locks(self):
        """Remove the lock files that a killed Git has left, as Git tells the person to."""
        walk = os.walk(self.herd.repo.path / ".git")  # unlike `rglob`, it passes over a folder that has just gone
        for lock in (Path(folder, name) for folder, _, names in walk for name in names if name.endswith(".lock")):
            with suppress(FileNotFoundError):
                if time.time() - lock.stat().st_mtime > _STALE_LOCK_SECONDS:
                    lock.unlink()
                    self.setbacks["lock of Git's to remove"] += 1

    def _note(self, event, **details):
        with (self.folder / "journal").open("ab", buffering=0) as journal:
            journal.write(json.dumps({"event": event, **details}).encode() + b"\n")


@contextmanager
def ignoring(*codes):
    try:
        yield
    except HerdsmanError as error:
        if error.code not in codes:
            raise
