"""Runs a hub and the sample project in a temporary folder, apart from the person's files, settings and keys."""

import json
import os
import site
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from herdsman.cli.demo.model_server import Script, serve_model
from herdsman.cli.demo.project import CHECK, SampleProject
from herdsman.cli.demo.script import play
from herdsman.cli.demo.signals import defer_signals, exit_on_signals
from herdsman.client.startup import connect, ensure_hub, wait_until_settled
from herdsman.model.environment import harmless
from herdsman.settings.home import Home

_SETTINGS = f"""\
harness = "builtin"
model = "openai:scripted"

[integration]
check = {json.dumps(CHECK)}
"""
_GIT_SETTINGS = """\
[user]
name = Herdsman demo
email = demo@example.invalid

# The formats that GitPython reads, whatever this Git's defaults are.
[init]
defaultRefFormat = files
defaultObjectFormat = sha1
"""
# The terminal's kind, and what this interpreter may need to start and to find Herdsman.
_KEPT_VARIABLES = ("TERM", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONPYCACHEPREFIX")


class Demo(NamedTuple):
    home: Home
    project: SampleProject


@contextmanager
def isolated_demo(model: Script = play) -> Iterator[Demo]:
    """Start the model server and a hub, create the sample project, and remove all three at the end.

    `os.environ` is replaced for the length of the block, since the hub, its sessions and GitPython inherit it.
    """
    with exit_on_signals():
        cleanup = ExitStack()
        try:
            with defer_signals():  # the cleanup could not find and stop a hub that has only just been launched
                demo = _set_up(cleanup, model)
            yield demo
        finally:
            with defer_signals():
                cleanup.close()


def _set_up(cleanup: ExitStack, model: Script) -> Demo:
    root = Path(cleanup.enter_context(TemporaryDirectory(prefix="herdsman-demo-"))).resolve()
    home, project = Home(root / "home"), SampleProject(root / "shop")
    home.create()
    home.config.write_text(_SETTINGS, encoding="utf-8")
    (root / ".gitconfig").write_text(_GIT_SETTINGS, encoding="utf-8")

    model_url = cleanup.enter_context(serve_model(model))
    cleanup.enter_context(with_environment(_environment(root, model_url)))
    cleanup.callback(_stop_hub, home)
    ensure_hub(home)  # first, since its error says what to do if Git is missing or too old
    project.create()
    return Demo(home, project)


def _environment(root: Path, model_url: str) -> dict[str, str]:
    return {
        **harmless(os.environ),
        **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "HOME": str(root),
        "PYTHONUSERBASE": site.getuserbase(),  # `pip install --user` is otherwise looked for under HOME
        "GIT_CONFIG_NOSYSTEM": "1",
        "NO_PROXY": "*",  # otherwise macOS's system proxy applies
        "OPENAI_BASE_URL": model_url,
    }


@contextmanager
def with_environment(environment: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    _replace_environment(environment)
    try:
        yield
    finally:
        _replace_environment(before)


def _replace_environment(environment: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)


def _stop_hub(home: Home) -> None:
    if wait_until_settled(home):
        connect(home).hub_stop()
        wait_until_settled(home)
