"""A home, a repository and a real hub process, and the person who owns them."""

import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import psutil

from herdsman.client.connection import Connection, running_hub
from herdsman.hub.commands import admin as hub_commands
from herdsman.model.errors import Code, HerdsmanError
from herdsman.settings.home import Home, open_private, write_private
from herdsman.store.engine import open_engine
from tests.rig.hub_process import HubPool
from tests.rig.players import Attached, Managed
from tests.rig.repo import Repo
from tests.rig.waiting import PATIENCE, until

HERDSMAN = [sys.executable, "-P", "-m", "herdsman"]


class Herd:
    def __init__(self, root, cluster=""):
        """`cluster` is that table of the settings."""
        self.root, self.cluster = root, cluster
        self.home = Home(root / "home")
        self.home.create()
        (root / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.invalid\n")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "HERDSMAN_HOME": str(self.home.path),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }
        # What the played harness says that it can do, and whether it has lost its conversations.
        self.capabilities, self.forgetful = {"loadSession": True, "mcpCapabilities": {"http": True}}, False
        self.processes, self.unclaimed = [], []
        self._hub, self._clock_offset, self._older_pids = None, 0, set(psutil.pids())
        self._cleanup = ExitStack()
        self._stage = self._open_stage()
        self.configure()
        self.repo = self.new_repo("repo")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()
        if (status := running_hub(self.home)) and self._hub and self._hub.pid == status["pid"]:
            _HUBS.put_back(self._hub)
        elif status:
            self.stop_hub()
        for process in self.processes:
            process.hang_up()
        if self.home.log.exists():
            errors = [line for line in self.home.log.read_text().splitlines() if json.loads(line)["level"] == "error"]
            assert not errors, "\n".join(json.loads(line).get("exception", line) for line in errors)

    def configure(self, settings="", played_as="played"):
        """Write the person's settings anew. The played harness is the default one."""
        text = f'harness = "{played_as}"\n{settings}\n{self.cluster}{self._harness_table(played_as)}'
        write_private(self.home.config, text)  # whole, or a worker may read it while it is empty

    def add_harness(self, name, more=""):
        """Another that is played."""
        self.add_settings(f"{self._harness_table(name)}{more}\n")

    def merge_unasked(self, settings="", **integration):
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in integration.items())
        self.configure(f'{settings}\n[integration]\nmode = "auto"\n{keys}')

    def bare_path(self, *programs):
        """A PATH with these of the machine's programs only, and so with none of the developer's agents."""
        folder = self.root / "bin"
        folder.mkdir(exist_ok=True)
        for program in programs:
            (folder / program).symlink_to(shutil.which(program))
        return {"PATH": str(folder)}

    def add_settings(self, text):
        with self.home.config.open("a") as settings:
            settings.write(text)

    def add_policy(self, text, name="mine.cedar"):
        file = self.home.path / "policies" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        return file

    def new_repo(self, name, branch="main"):
        repo = Repo(self.root / name, self.environment)
        repo.path.mkdir(parents=True)
        repo.git("init", "--quiet", "--initial-branch", branch)
        repo.commit("README.md", "first\n")
        if self.cluster:
            repo.add_remote(tomllib.loads(self.cluster)["cluster"].get("remote", "origin"))
        return repo

    def launch_hub(self, alter=None):
        """Start a hub without waiting for it, and return its process. `alter` is called there first."""
        if not self.home.database.exists():
            with open_private(self.home.database, "wb") as store:
                store.write(_empty_store())
        self._hub = _HUBS.take(fresh=bool(alter))
        self._hub.serve(self.environment, self._older_pids, self._clock_offset, alter)
        return self._hub

    def start_hub(self, alter=None):
        hub = self.launch_hub(alter)
        assert until(lambda: running_hub(self.home) or not hub.is_alive()) is not True, "the hub exited"

    def skip(self, seconds):
        """Move the hub's clock on. Whatever is due by then has happened when this returns."""
        self._hub.skip(seconds)
        self.ask("approvals")

    def skip_until(self, condition, seconds=60):
        """For a timer that may not have been set yet. Not while Git is at work, which would run out of time."""
        return until(lambda: condition() or self.skip(seconds))

    def set_clock(self, seconds):
        """Make the hub's time of day jump, as when a machine's clock is set."""
        self._clock_offset += seconds
        self._hub.set_clock(seconds)

    def stop_hub(self):
        self._end_hub(signal.SIGTERM)

    def kill_hub(self):
        self._end_hub(signal.SIGKILL)

    def crash(self):
        self.kill_hub()
        self.start_hub()

    def crash_at(self, latch, *, git_dies_too=False):
        """Crash while a hook holds Git at the latch. Return the pid of that hook."""
        held = latch.wait()
        self.kill_hub()
        if git_dies_too:
            os.killpg(os.getpgid(held), signal.SIGTERM)
        latch.release()
        self.start_hub()
        return held

    def ask(self, command, **arguments):
        """One of the person's commands, without the cost of a process."""
        return Connection(self.home.read_address()).call(command, **arguments)

    def spawn(self, *arguments, cwd=None, env=None, **streams):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        where = {"cwd": cwd or self.repo.path, "env": self.environment | (env or {})}
        command = self._cleanup.enter_context(
            subprocess.Popen([*HERDSMAN, *arguments], text=True, **where, **pipes | streams)
        )
        self._cleanup.callback(command.kill)
        return command

    def shell(self, *arguments, **where):
        """Type a command, and wait for it."""
        return outcome_of(self.spawn(*arguments, **where))

    def cli(self, *arguments, **where):
        answer = json.loads(self.shell(*arguments, "--json", **where).stdout)
        if error := answer.get("error"):
            raise HerdsmanError(Code(error["code"]), error["message"])
        return answer

    def join(self, role, repo=None, **more):
        row = self.ask("join", role=role, **self._place(repo) | more)
        return Attached(row["session"], row["url"], row["token"])

    def start(self, role, repo=None, **more):
        """A managed session, in the middle of its first turn."""
        process = self.launch_of(self.ask("start", role=role, task="Stand by.", **self._place(repo) | more)["session"])
        process.receive("operator")
        return process

    def start_idle(self, role, repo=None, **more):
        self.let_wait(process := self.start(role, repo, **more))
        return process

    def launch_of(self, session=None):
        """The next process that the hub starts for a session, or for any."""
        process = until(lambda: next((each for each in self.unclaimed if session in (each.id, None)), None))
        self.unclaimed.remove(process)
        return process

    def lead(self, manager, branch="work", task="Do the work.", **more):
        """An assigned Lead that has just been given its task."""
        lead = self.launch_of(manager.delegate_work(task=task, branch=branch, **more)["session"])
        lead.branch, lead.task = branch, lead.receive("task")
        return lead

    def finished_lead(self, manager, branch="work", file=None, text="text\n"):
        """An assigned Lead that has committed one file, as `head`, and reported."""
        lead = self.lead(manager, branch)
        lead.head = lead.folder.commit(file or f"{branch}.txt", text)
        lead.finish()
        manager.receive("result", branch=branch)
        return lead

    def agent(self, owner, label="helper", definition="implementer", task="Do a part.", **more):
        """An Agent that has just been given its task."""
        agent = self.launch_of(owner.delegate_agent(definition=definition, task=task, label=label, **more)["session"])
        agent.task = agent.receive("task")
        return agent

    def define(self, name, front_matter=""):
        """One of the person's own Agent definitions."""
        file = self.home.path / "agents" / f"{name}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"---\ndescription: For a test\n{front_matter}\n---\nBe {name}.\n")
        return file

    def row(self, player):
        return next(row for row in self.ask("status", all=True)["sessions"] if row["session"] == player.id)

    def wait_status(self, player, status):
        return until(lambda: (row := self.row(player))["status"] == status and row)

    def let_wait(self, *players):
        """End their turns."""
        for player in players:
            player.finish("I wait.")
            self.wait_status(player, "idle")

    def work(self, branch="work"):
        """The branch's newest assignment."""
        return [row for row in self.ask("status", all=True)["assignments"] if row["branch"] == branch][-1]

    def approval(self):
        return until(lambda: self.ask("approvals")["approvals"])[0]

    def events(self, kind):
        return [event for event in self.ask("events")["events"] if event["type"] == kind]

    def _harness_table(self, name):
        command = [sys.executable, "-IS", str(Path(__file__).with_name("stand_in.py")), self._stage]
        return f"[harnesses.{name}]\ncommand = {json.dumps(command)}\n"

    def _place(self, repo):
        return {"folder": str((repo or self.repo).path), "environment": self.environment}

    def _end_hub(self, how):
        psutil.Process(running_hub(self.home)["pid"]).send_signal(how)
        until(lambda: not self.home.is_held())

    def _open_stage(self):
        # Not under `root`: a socket's path may have only about a hundred bytes.
        path = str(Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "stage"))
        stage = self._cleanup.enter_context(socket.socket(socket.AF_UNIX))
        stage.bind(path)
        stage.listen(64)
        self._cleanup.callback(stage.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=self._admit, args=(stage,), daemon=True).start()
        return path

    def _admit(self, stage):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._play, args=(stage.accept()[0],), daemon=True).start()

    def _play(self, link):
        with suppress(ValueError, KeyError, OSError, psutil.Error):  # it was ended as it started
            self.processes.append(process := Managed(link, self))
            process.serve()


def _warm_up():
    """Do what most tests do, so that the hub's process has imported and compiled what that takes."""
    with tempfile.TemporaryDirectory() as root, Herd(Path(root).resolve()) as herd:
        herd.merge_unasked(check="true")
        herd.start_hub()
        lead = herd.finished_lead(manager := herd.join("manager"))
        herd.agent(owner := herd.join("lead")).finish()
        owner.receive("result")
        manager.integrate_branch(branch=lead.branch, expected_head=lead.head)
        manager.receive("integration")
        herd.row(lead)


_HUBS = HubPool(_warm_up)


@functools.cache
def _empty_store():
    """Migrating one takes longer than most tests."""
    with tempfile.TemporaryDirectory() as folder:
        open_engine(path := Path(folder, "store.db"))
        return path.read_bytes()


def posing_as(version_file, *flags):
    """For `start_hub`: a hub that gives as its version whatever that file holds."""
    return functools.partial(_pose, version_file, flags)


def _pose(version_file, flags):
    true_status = hub_commands.status_of_hub
    hub_commands.status_of_hub = lambda services: true_status(services) | {"version": version_file.read_text()}
    sys.argv += flags


def tuned(module, **constants):
    """For `start_hub`, as a partial: a hub with other values for some of a module's constants."""
    for name, value in constants.items():
        mock.patch(f"{module}.{name}", value).start()


def outcome_of(command):
    stdout, stderr = command.communicate(timeout=PATIENCE)
    assert "Traceback" not in (stderr or "")
    return subprocess.CompletedProcess(command.args, command.returncode, stdout, stderr)
