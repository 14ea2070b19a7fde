"""A hub and a sample project in a temporary folder, cut off from all that is the user's."""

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
from herdsman.cli.demo.signals import exit_on_signals, uninterrupted
from herdsman.client.startup import connect, ensure_hub, wait_until_settled
from herdsman.model.environment import harmless
from herdsman.settings.home import Home

_SETTINGS = f"""\
harness = "builtin"
model = "openai:scripted"

[integration]
mode = "auto"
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
_KEPT = ("TERM", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONPYCACHEPREFIX")


class Sandbox(NamedTuple):
    home: Home
    project: SampleProject


@contextmanager
def open_sandbox(model: Script = play) -> Iterator[Sandbox]:
    """Meanwhile this process has the sandbox's environment, as the hub and its sessions take theirs from it."""
    with exit_on_signals():
        cleanup = ExitStack()
        try:
            with uninterrupted():  # a hub that has only just been launched cannot be found, so not stopped either
                sandbox = _build(cleanup, model)
            yield sandbox
        finally:
            with uninterrupted():
                cleanup.close()


def _build(cleanup: ExitStack, model: Script) -> Sandbox:
    root = Path(cleanup.enter_context(TemporaryDirectory(prefix="herdsman-demo-"))).resolve()
    home, project = Home(root / "home"), SampleProject(root / "shop")
    home.create()
    home.config.write_text(_SETTINGS, encoding="utf-8")
    (root / ".gitconfig").write_text(_GIT_SETTINGS, encoding="utf-8")

    model_url = cleanup.enter_context(serve_model(model))
    cleanup.callback(_replace_environment, dict(os.environ))
    _replace_environment(_environment(root, model_url))
    cleanup.callback(_stop_hub, home)
    ensure_hub(home)  # before the project: it says what to do if Git is missing or too old
    project.create()
    return Sandbox(home, project)


def _environment(root: Path, model_url: str) -> dict[str, str]:
    return {
        **harmless(os.environ),
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "HOME": str(root),
        "PYTHONUSERBASE": site.getuserbase(),  # `pip install --user` is otherwise looked for under HOME
        "GIT_CONFIG_NOSYSTEM": "1",
        "NO_PROXY": "*",  # or macOS's own proxy settings apply
        "OPENAI_BASE_URL": model_url,
    }


def _replace_environment(environment: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)


def _stop_hub(home: Home) -> None:
    if wait_until_settled(home):
        connect(home).ask("hub_stop")
        wait_until_settled(home)
