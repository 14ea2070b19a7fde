"""The real programs, as `make test-harnesses` installs them, each with a temporary home and a dummy key."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest

from herdsman.settings.home import Home
from tests.real_harnesses.model import Model
from tests.real_harnesses.programs import PROGRAMS
from tests.rig import herd as rig
from tests.rig import waiting

INSTALLED = Home(Path(__file__).parents[2] / ".harnesses").harnesses
PATIENCE = 90  # a real program may take a minute to start


@pytest.fixture
def cold_herd():
    assert INSTALLED.exists(), "run `make test-harnesses`, which installs the programs"
    # Not in /tmp, which Codex's sandbox leaves writable.
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as root,
        mock.patch.object(waiting, "PATIENCE", PATIENCE),
        mock.patch.object(rig, "PATIENCE", PATIENCE),
        rig.Herd(Path(root).resolve()) as herd,
    ):
        herd.home.harnesses.symlink_to(INSTALLED)
        herd.home.config.unlink()
        yield herd


@pytest.fixture
def cast(cold_herd):
    """Points a program at a model of its own, and returns that."""
    with ExitStack() as models:

        def point(program, *, logged_in=True, home=cold_herd.root):
            model = models.enter_context(Model())
            variables = dict.fromkeys(program.switches, "1") | only_through(model.url)
            variables |= program.log_in(model.url, home) if logged_in else {}
            table = "".join(f"{name} = {json.dumps(value)}\n" for name, value in variables.items())
            cold_herd.add_settings(f"[harnesses.{program.name}.env]\n{table}")
            return model

        yield point


@pytest.fixture(params=PROGRAMS)
def program(request):
    return PROGRAMS[request.param]


def only_through(url):
    """All else that a program calls goes to the played model's server, which refuses it. The hub gets no exception."""
    return {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": url.removeprefix("http://"), "npm_config_registry": url}
