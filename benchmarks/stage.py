"""A temporary home with a real hub, its repositories, and agents that cost next to nothing."""

import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from benchmarks import agent
from herdsman import Client
from herdsman.client.connection import Connection
from herdsman.client.joining import JoinRole
from herdsman.settings.home import Home

BIN = Path(sys.executable).parent
AGENT = [sys.executable, "-IS", agent.__file__]
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Attached:
    id: str
    client: Client
    environment: dict[str, str]  # as a managed process has it


class Stage:
    def __init__(self, root: Path, cleanup: ExitStack, profiles: Path | None) -> None:
        self.root = root
        self.home = Home(root / "home")
        self.home.create()
        self.cleanup = cleanup
        self.environment = {"PATH": f"{BIN}:/usr/bin:/bin", "HOME": str(root), "HERDSMAN_HOME": str(self.home.path)}
        self._profiles = profiles
        self._reports = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self._reports.bind(str(root / "reports"))
        self._reports.settimeout(_PATIENCE_SECONDS)
        (root / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.invalid\n")
        self.configure()
        self.repository = self.new_repository("project")
        cleanup.callback(self.herdsman, "hub", "stop")

    @classmethod
    @contextmanager
    def set_up(cls, profiles: Path | None = None) -> Iterator[Self]:
        with tempfile.TemporaryDirectory() as root, ExitStack() as cleanup:
            yield cls(Path(root).resolve(), cleanup, profiles)

    def configure(self, settings: str = "") -> None:
        command = json.dumps([*AGENT, self._reports.getsockname()])
        self.home.config.write_text(f'harness = "bench"\n[harnesses.bench]\ncommand = {command}\n{settings}')

    def new_folder(self, name: str) -> Path:
        (folder := self.root / name).mkdir()
        return folder

    def new_repository(self, name: str) -> Path:
        self.run("git", "init", "--initial-branch=main", folder=(path := self.new_folder(name)))
        self.commit(path, "README.md")
        return path

    def commit(self, folder: Path, file: str) -> str:
        (folder / file).write_text(f"{file}\n")
        self.run("git", "add", file, folder=folder)
        self.run("git", "commit", "--message", file, folder=folder)
        return self.run("git", "rev-parse", "HEAD", folder=folder).strip()

    def run(self, *command: str | Path, folder: Path | None = None, environment: dict[str, str] | None = None) -> str:
        return subprocess.check_output(
            command, cwd=folder or self.repository, env=environment or self.environment, text=True
        )

    def herdsman(self, *arguments: str, environment: dict[str, str] | None = None) -> str:
        return self.run(BIN / "herdsman", *arguments, environment=environment)

    def start_hub(self) -> psutil.Process:
        return psutil.Process(json.loads(self.herdsman("hub", "start", "--json"))["pid"])

    @property
    def hub(self) -> Connection:
        """The person's commands, without the cost of a process."""
        address = self.home.read_address()
        assert address, "start the hub first"
        return Connection(address)

    def join(self, role: JoinRole, folder: Path | None = None) -> Attached:
        row = self.hub.join(role=role, folder=str(folder or self.repository), environment=self.environment)
        environment = self.environment | {"HERDSMAN_URL": row["url"], "HERDSMAN_TOKEN": row["token"]}
        return Attached(row["session"], Client(token=row["token"], url=row["url"]), environment)

    def start_lead(self, task: str = "Stand by.") -> str:
        """Start a Lead, and return its ID once its process has been given the task."""
        row = self.hub.start(role="lead", task=task, folder=str(self.repository), environment=self.environment)
        session: str = row["session"]
        self.prompted(session)
        return session

    def prompted(self, session: str) -> float:
        """Wait for that session's next prompt. Return when it arrived, on the machine's monotonic clock."""
        while True:
            reporter, moment = self._reports.recv(100).decode().split()
            if reporter == session:
                return float(moment)

    def wait_until_idle(self) -> None:
        wait_until(lambda: all(row["status"] == "idle" for row in self.hub.status()["sessions"]))

    @contextmanager
    def profiled(self, name: str) -> Iterator[None]:
        """Sample the hub during the block, if profiles were asked for. They are stacks that a flame graph takes."""
        if not self._profiles:
            yield
            return
        self._profiles.mkdir(parents=True, exist_ok=True)
        options = [
            "--format=raw",
            "--threads",
            "--nonblocking",
            "--gil",
            "--rate=300",
            f"--output={self._profiles / name}.txt",
        ]
        command = [str(BIN / "py-spy"), "record", *options, f"--pid={self.hub.hub_status()['pid']}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as sampler:
            try:
                yield
            finally:
                sampler.send_signal(signal.SIGINT)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The hub did not get there in time.")
        time.sleep(0.05)
