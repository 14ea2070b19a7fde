"""OpenCode."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from acp import schema

from herdsman.adapters.harness.dialects.plain import Dialect, Json, settings_in
from herdsman.adapters.harness.interface import Editing, PermissionRequest
from herdsman.model.harness_tools import is_known
from herdsman.model.validation import overlay
from herdsman.settings.schema import HUB_SERVER

_SETTINGS = "OPENCODE_CONFIG_CONTENT"
_OWN_TOOLS = ["read", "grep", "glob", "list", "bash", "webfetch", "websearch", "todowrite", "skill", "lsp"]
_LOG_ERRORS = {"OPENCODE_PRINT_LOGS": "1", "OPENCODE_LOG_LEVEL": "ERROR"}
# A `small` request is for a title or the like, and the turn does not wait for it.
_LOGGED_ERROR = re.compile(r'message="stream error" .* small=false .*?error="(?:AI_\w+: )?((?:[^"\\]|\\.)*)')


class OpenCode(Dialect):
    proof_of_compaction = "summary"
    spoiled_by_unfinished_compaction = True

    def configure(self, environment: Mapping[str, str]) -> dict[str, str]:
        theirs = settings_in(environment, _SETTINGS)
        never_edits = self.options.editing is Editing.NEVER
        # The last matching rule wins, and an agent's rules come last. The person's own fall between these two sets.
        by_default = {"bash": {"*": "ask"}, "edit": {"*": "ask"}}
        in_any_case = {
            **self._rules_for_mcp(),
            "bash": {
                f"*{words}*": "ask" for words in ("git*push", "git*stash", "sudo", *self.words_of_limited_commands())
            },
            "edit": "deny" if never_edits else {"../*": "ask"},
            "task": "deny",  # a subagent's requests never reach ACP, so it would wait for ever
            **dict.fromkeys(self.withheld(_OWN_TOOLS), "deny"),
        }
        ours: Json = {
            "instructions": [*theirs.get("instructions", []), str(self.private_file("brief.md", self.options.brief))],
            "permission": by_default,
            "default_agent": "build",
            "agent": {"build": {"permission": in_any_case}},
            "experimental": {"continue_loop_on_deny": True},
        }
        # OpenCode also serves HTTP on loopback, by default to anyone.
        password = {"OPENCODE_SERVER_PASSWORD": secrets.token_hex(16)}
        return {_SETTINGS: json.dumps(overlay(theirs, ours)), **password, **_LOG_ERRORS}

    def request(self, call: schema.ToolCallUpdate, meta: Json) -> PermissionRequest | None:
        request = super().request(call, meta)
        # OpenCode first asks for access to a folder outside, and then for the edit or the command itself.
        if request and call.kind == "other" and {"parentDir", "directories"} & set(call.raw_input or {}):
            return PermissionRequest(request.title, "read", request.paths)
        return request

    def logged_error(self, line: str) -> str | None:
        """Read OpenCode's log. It sleeps for whatever `Retry-After` says, even days, and its errors have no status."""
        found = _LOGGED_ERROR.search(line)
        return found[1].replace('\\"', '"') if found else None

    def _rules_for_mcp(self) -> Json:
        """Build allow and deny rules for MCP tools, which OpenCode names `SERVER_TOOL` and never asks about."""
        toolset = self.options.toolset
        if not toolset.is_limited:
            return {}
        kept = dict.fromkeys(_opencode_names(toolset.tools or ()), "allow")
        excluded = dict.fromkeys(_opencode_names(toolset.exclude_tools), "deny")
        rules = ({"*_*": "deny"} | kept if toolset.is_closed else {}) | excluded
        patterns_first = sorted(rules, key=lambda name: "*" not in name)
        return {name: _for_tools_only(name, rules[name]) for name in patterns_first} | {f"{HUB_SERVER}_*": "allow"}


def _opencode_names(tools: Iterable[str]) -> Iterator[str]:
    """Translate the MCP tools among these to OpenCode's names."""
    for tool in tools:
        if tool.startswith("mcp__"):
            server, _, name = tool.removeprefix("mcp__").partition("__")
            yield f"{server}_{name or '*'}"
        elif tool != "*" and not is_known(tool):
            yield tool.removeprefix("mcp_")


def _for_tools_only(name: str, action: str) -> str | Json:
    """Keep a rule whose pattern also matches `external_directory`, the permission for folders, from applying to it.

    That permission is looked up with a path and a tool with one character, so `?` matches tools only.
    """
    return {"?": action} if fnmatchcase("external_directory", name) else action
