"""Where each program keeps its settings, and what it needs there."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import herdsman
from herdsman.cli.connect.entries import CONNECTED, SERVER, Entry, Extension, Hook, Server
from herdsman.client.bridge.turn_end import HOOK_TOOL
from herdsman.model.environment import HOME
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.settings.home import Home

_PI_HOOK = Path(herdsman.__file__).parent / "connect/pi_hook.mjs"  # users' settings name this path, so it must stay
_HERDSMAN = [sys.executable, "-P", "-m", "herdsman"]  # the program's PATH may lack the command
_START_SECONDS = 60  # the bridge may have to start the hub
_HOOK_SECONDS = 30
# Codex cuts a hook's longer text, and puts all of it where every user can read it, the session's tag included.
_CODEX_HOOK_BYTES = 9000
_HOOKED = "Messages reach it on its tools' results, and at the end of a turn."
_UNHOOKED = "Messages reach it on its tools' results, and when it calls wait_for_messages."


class Connection(NamedTuple):
    title: str
    entries: list[Entry]
    advice: str


class _Bridge(NamedTuple):
    command: list[str]
    environment: dict[str, str]

    def as_server(self, **more: object) -> dict[str, Any]:
        return {"command": self.command[0], "args": self.command[1:], **more, "env": self.environment}


def connection_of(harness: str, home: Home, options: Sequence[str]) -> Connection:
    if harness not in _PROGRAMS:
        raise HerdsmanError(
            Code.UNSUPPORTED,
            f"Herdsman does not know where `{harness}` keeps its MCP settings. "
            f"It can connect: {join_names(_PROGRAMS)}. "
            "For any other program, add `herdsman mcp` to its settings as a stdio server.",
        )
    # The home is always named: Codex keeps from its servers the variables that decide it.
    return _PROGRAMS[harness](_Bridge([*_HERDSMAN, "mcp", CONNECTED, *options], {HOME: str(home.path)}))


def _claude(bridge: _Bridge) -> Connection:
    server = Server(_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", "mcpServers", bridge.as_server(type="stdio"))
    hook = Hook(_folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json", "Stop", _tool_hook())
    return Connection("Claude Code", [server, hook], _HOOKED)


def _codex(bridge: _Bridge) -> Connection:
    folder = _folder("CODEX_HOME", "~/.codex")
    server = Server(folder / "config.toml", "mcp_servers", bridge.as_server(startup_timeout_sec=_START_SECONDS))
    hook = Hook(folder / "hooks.json", "Stop", _tool_hook(room=_CODEX_HOOK_BYTES))
    advice = f"{_HOOKED} For the latter, trust the new hook once with /hooks in Codex."
    return Connection("Codex", [server, hook], advice)


def _opencode(bridge: _Bridge) -> Connection:
    folder = _folder("OPENCODE_CONFIG_DIR", _folder("XDG_CONFIG_HOME", "~/.config") / "opencode")
    files = [folder / "opencode.json", folder / "opencode.jsonc"]
    server = {"type": "local", "command": bridge.command, "environment": bridge.environment}
    return Connection("OpenCode", [Server(next(filter(Path.exists, files), files[0]), "mcp", server)], _UNHOOKED)


def _gemini(bridge: _Bridge) -> Connection:
    settings = _folder("GEMINI_CLI_HOME", "~") / ".gemini/settings.json"
    # With `exec` it is the program's own child, as the bridge is.
    command = f"{HOME}={shlex.quote(bridge.environment[HOME])} exec {shlex.join([*_HERDSMAN, 'hook'])}"
    hook = {"name": SERVER, "type": "command", "command": command, "timeout": _HOOK_SECONDS * 1000}
    entries: list[Entry] = [Server(settings, "mcpServers", bridge.as_server()), Hook(settings, "AfterAgent", hook)]
    return Connection("Gemini CLI", entries, f"{_HOOKED} It joins only in folders that it trusts.")


def _pi(bridge: _Bridge) -> Connection:
    folder = _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
    server = Server(folder / "mcp.json", "mcpServers", bridge.as_server(exposure="direct"))
    hook = Extension(folder / "settings.json", str(_PI_HOOK))
    return Connection("Pi", [server, hook], _HOOKED)


def _tool_hook(**more: object) -> dict[str, Any]:
    """The program sends it to this conversation's own bridge, so it can reach no other session."""
    arguments = {"continued": "${stop_hook_active}", **more}
    return {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL, "input": arguments, "timeout": _HOOK_SECONDS}


def _folder(variable: str, default: str | Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


_PROGRAMS: dict[str, Callable[[_Bridge], Connection]] = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
    "gemini": _gemini,
    "pi": _pi,
}
