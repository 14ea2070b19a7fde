import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.rig.installation import Installation

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 240


class Person:
    """Someone with an empty home folder, and nothing in their environment but what they put there."""

    def __init__(self, home):
        self.home = home
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.invalid\n")

    def start(self, *command, cwd=None):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=cwd or self.home, env=self.environment, text=True, **pipes)

    def run(self, *command, cwd=None, status=0):
        with self.start(*command, cwd=cwd) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE)
            finally:
                process.terminate()  # not kill: the demo must get to stop its hub
        assert process.returncode == status, stderr + stdout
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(command, status, stdout, stderr)


@pytest.fixture
def person(tmp_path):
    home = tmp_path.resolve() / "person"
    home.mkdir()
    return Person(home)


@pytest.fixture
def source(tmp_path, person):
    """A repository whose one commit is this project's working tree, so that uncommitted changes are tested too."""
    repository = tmp_path.resolve() / "source"
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in subprocess.check_output(["git", *listing], cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, repository / name)
    for arguments in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Copy the working tree"]):
        person.run("git", *arguments, cwd=repository)
    return repository


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path.resolve() / "venv")
