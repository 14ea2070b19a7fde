"""Claude Code, through claude-agent-acp."""

from collections.abc import Mapping

from herdsman.harness.dialects.plain import Dialect, Json
from herdsman.harness.port import Editing
from herdsman.settings.schema import HUB_SERVER, McpServer

_EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"]
# These would start turns that the hub does not know of, or move the work to another folder.
_UNSUPERVISED_TOOLS = ["CronCreate", "ScheduleWakeup", "EnterWorktree"]


class Claude(Dialect):
    reopens_to_compact = True
    proof_of_compaction = "update"

    def configure(self, environment: Mapping[str, str]) -> dict[str, str]:
        return {variable: value for value, variable in self._hidden_values().items()}

    def servers(self, *, over_http: bool = True) -> dict[str, McpServer]:
        """They end up on its command line, which every user can read. So their secrets go by variable."""
        variables = self._hidden_values()
        return {
            name: server.with_values(lambda value: f"${{{variables[value]}}}")
            for name, server in super().servers().items()
        }

    def session_options(self, *, for_command: bool) -> Json:
        never_edits = self.opening.editing is Editing.NEVER
        options = {
            "allowedTools": [f"mcp__{HUB_SERVER}"],
            "disallowedTools": _UNSUPERVISED_TOOLS + (_EDITING_TOOLS if never_edits else []),
            # `ask` outranks the person's own `allow` rules, and not their `deny` rules.
            "settings": {"permissions": {"ask": ["Bash", *_EDITING_TOOLS]}},
            "promptSuggestions": False,
            # Or `@/some/path` in one agent's words would put that file before another. It also turns commands off.
            "verbatimPrompts": not for_command,
        }
        # ACP's own system prompt is recorded, so a resumed conversation would keep its old brief.
        return {"claudeCode": {"options": options}, "systemPrompt": {"append": self.opening.brief, "snapshot": False}}

    def _hidden_values(self) -> dict[str, str]:
        values = (value for server in super().servers().values() for value in (server.env | server.headers).values())
        return {value: f"HERDSMAN_MCP_{number}" for number, value in enumerate(values)}
