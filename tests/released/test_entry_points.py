import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.released.interface import PACKAGE, from_text
from tests.released.programs import (
    FOLDER_VARIABLES,
    RECORDED_HOME,
    RECORDED_PACKAGE,
    RECORDED_PYTHON,
    User,
    stdio_server,
)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """A person whose hub `python -m herdsman.hub` has started."""
    user = User(tmp_path_factory.mktemp("user").resolve())
    with user.hub() as greeting:
        assert greeting.keys() >= {"hub", "pid", "url", "version"}
        yield user


def installed_here(file, user):
    """Read settings that the release wrote, as they would be had it been installed where this version is."""
    text = file.read_text().replace(RECORDED_PYTHON, sys.executable).replace(RECORDED_HOME, str(user.home))
    return json.loads(text.replace(RECORDED_PACKAGE, str(PACKAGE)))


def test_the_hub_serves_every_released_route(release, user):
    for route in from_text((release / "routes.txt").read_text()):
        if " " not in route:  # the unknown argument keeps the command from running
            assert user.post(route, {"no_such_argument": 1})["error"]["code"] == "invalid_argument", route


def test_the_hub_serves_tools_at_the_released_path(user):
    joined = user.post("/api/join", {"role": "lead", "folder": str(user.root), "environment": user.environment})
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_agents", "arguments": {}}}
    assert joined["url"].endswith("/mcp")
    assert user.post("/mcp", call, joined["token"])["result"]["structuredContent"]["agents"] == []


def test_the_server_and_the_tool_hook_in_released_settings_answer(release, user):
    server = installed_here(release / "connect/claude/.claude.json", user)["mcpServers"]["herdsman-hub"]
    (hook,) = installed_here(release / "connect/claude/settings.json", user)["hooks"]["Stop"][0]["hooks"]
    command = [server["command"], *server["args"]]
    with stdio_server(command, cwd=user.root, env=user.environment | server["env"]) as ask:
        assert "wait_for_messages" in [tool["name"] for tool in ask("tools/list")["tools"]]
        assert ask("tools/call", name=hook["tool"], arguments=hook["input"])["content"][0]["text"] == "{}"


def test_the_command_hook_in_released_settings_answers(release, user):
    (hook,) = installed_here(release / "connect/gemini/.gemini/settings.json", user)["hooks"]["AfterAgent"][0]["hooks"]
    done = user.run("sh", "-c", hook["command"], stdin='{"stop_hook_active": false}')
    assert (done.returncode, done.stdout) == (0, "{}\n")


def test_pis_extension_is_at_the_path_in_released_settings(release, tmp_path):
    (extension,) = installed_here(release / "connect/pi/settings.json", User(tmp_path))["extensions"]
    assert "export default" in Path(extension).read_text()
    User(tmp_path).cli("connect", "pi", "--yes")
    assert json.loads((tmp_path / ".pi/agent/settings.json").read_text())["extensions"] == [extension]


@pytest.mark.parametrize("program", FOLDER_VARIABLES)
def test_connect_replaces_what_the_release_wrote_and_adds_no_second_entry(release, program, tmp_path):
    def connect(folder):
        User(tmp_path).cli("connect", program, "--yes", **{FOLDER_VARIABLES[program]: str(folder)})
        return {file.relative_to(folder): file.read_text() for file in folder.rglob("*") if file.is_file()}

    upgraded = connect(shutil.copytree(release / "connect" / program, tmp_path / "upgraded"))
    assert upgraded == connect(tmp_path / "fresh")


def test_the_built_in_harness_runs_as_the_released_module(tmp_path):
    done = User(tmp_path).run(sys.executable, "-P", "-m", "herdsman.builtin", HERDSMAN_HOME="")
    assert done.stderr.startswith("HERDSMAN_HOME is not set.")
