import subprocess
import sys
from contextlib import ExitStack

import pytest

from herdsman import AsyncClient, Client


@pytest.fixture
def client(manager, repo):
    """The Manager's, in the herd's environment."""
    return Client(token=manager.token)


@pytest.fixture
def async_client(manager, repo):
    return AsyncClient(token=manager.token)


@pytest.fixture
def python(herd):
    """Starts Python in the repository, as the person would."""
    with ExitStack() as cleanup:

        def start(*arguments, env=None):
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            where = {"cwd": herd.repo.path, "env": herd.environment | (env or {})}
            script = cleanup.enter_context(
                subprocess.Popen([sys.executable, *arguments], text=True, **streams, **where)
            )
            cleanup.callback(script.kill)
            return script

        yield start
