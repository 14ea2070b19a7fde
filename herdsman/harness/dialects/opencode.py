"""OpenCode."""

import json
import secrets
from collections.abc import Mapping

from acp import schema

from herdsman.harness.dialects.plain import Dialect, Json, settings_in
from herdsman.harness.port import Editing, PermissionRequest
from herdsman.model.shapes import overlay

_SETTINGS = "OPENCODE_CONFIG_CONTENT"


class OpenCode(Dialect):
    proof_of_compaction = "summary"
    spoiled_by_unfinished_compaction = True

    def configure(self, environment: Mapping[str, str]) -> dict[str, str]:
        theirs = settings_in(environment, _SETTINGS)
        never_edits = self.opening.editing is Editing.NEVER
        # Its last rule that matches wins, and an agent's come last. So the person's own fall between these two.
        by_default = {"bash": {"*": "ask"}, "edit": {"*": "ask"}}
        in_any_case = {
            "bash": {"*git*push*": "ask", "*sudo*": "ask"},
            "edit": "deny" if never_edits else {"../*": "ask"},
            "task": "deny",  # a subagent's requests never reach ACP, so it would wait for ever
        }
        ours: Json = {
            "instructions": [*theirs.get("instructions", []), str(self.private_file("brief.md", self.opening.brief))],
            "permission": by_default,
            "default_agent": "build",
            "agent": {"build": {"permission": in_any_case}},
            "experimental": {"continue_loop_on_deny": True},
        }
        # It also serves HTTP on loopback, by default to anyone.
        return {_SETTINGS: json.dumps(overlay(theirs, ours)), "OPENCODE_SERVER_PASSWORD": secrets.token_hex(16)}

    def request(self, call: schema.ToolCallUpdate, meta: Json) -> PermissionRequest | None:
        request = super().request(call, meta)
        # It first asks for access to a folder outside, and then for the edit or the command itself.
        if request and call.kind == "other" and {"parentDir", "directories"} & set(call.raw_input or {}):
            return PermissionRequest(request.title, "read", request.paths)
        return request
