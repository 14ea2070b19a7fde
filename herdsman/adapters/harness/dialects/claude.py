"""Claude Code, through claude-agent-acp."""

from collections.abc import Mapping

from herdsman.adapters.harness.dialects.plain import Dialect, Json
from herdsman.adapters.harness.interface import Editing
from herdsman.model.environment import no_proxy_with_hub
from herdsman.settings.schema import HUB_SERVER, McpServer

_EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"]
# These would start turns that the hub does not know of, or move the work to another folder.
_UNSUPERVISED_TOOLS = ["CronCreate", "ScheduleWakeup", "EnterWorktree"]
# The tools that a definition with a limited toolset can grant. The rest start subagents, or run commands indirectly.
_DEFINABLE_TOOLS = [
    *("Read", "Grep", "Glob", *_EDITING_TOOLS, "Bash", "WebFetch", "WebSearch"),
    *("Skill", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "LSP"),
]


class Claude(Dialect):
    reopens_to_compact = True
    proof_of_compaction = "update"

    def configure(self, environment: Mapping[str, str]) -> dict[str, str]:
        thinking = {"MAX_THINKING_TOKENS": "0"} if self.options.thinking == "off" else {}  # no effort level means "off"
        # Its own settings may name a proxy that the environment does not.
        direct = {"NO_PROXY": no_proxy_with_hub(environment.get("NO_PROXY") or environment.get("no_proxy"))}
        return thinking | direct | {variable: value for value, variable in self._secret_variables().items()}

    def servers(self, *, over_http: bool = True) -> dict[str, McpServer]:
        """Replace the servers' secrets by variables, since servers end up on a command line that any user can read."""
        variables = self._secret_variables()
        return {
            name: server.with_values(lambda value: f"${{{variables[value]}}}")
            for name, server in super().servers().items()
        }

    def session_options(self, *, for_command: bool) -> Json:
        never_edits, toolset = self.options.editing is Editing.NEVER, self.options.toolset
        sdk_options = {
            "allowedTools": [f"mcp__{HUB_SERVER}"],
            "disallowedTools": _UNSUPERVISED_TOOLS + (_EDITING_TOOLS if never_edits else []),
            "settings": {
                # `ask` outranks the person's own `allow` rules, and not their `deny` rules.
                "permissions": {"ask": ["Bash", *_EDITING_TOOLS, *(["mcp__*"] if toolset.is_limited else [])]},
                # By default it passes over AGENTS.md in a project that has a CLAUDE.md.
                "pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}},
            },
            "promptSuggestions": False,
            # Keeps `@/some/path` in a message from attaching that file. It also turns slash commands off.
            "verbatimPrompts": not for_command,
        }
        if toolset.is_limited:
            sdk_options["tools"] = [*filter(toolset.allows, _DEFINABLE_TOOLS), "ToolSearch"]
        usual_model = self.program.model or "default"
        if self.program.preferred_model not in (None, usual_model):  # it learns only from the API that a model is gone
            sdk_options["fallbackModel"] = usual_model
        # ACP's own system prompt is recorded, so a resumed conversation would keep its old brief.
        return {
            "claudeCode": {"options": sdk_options},
            "systemPrompt": {"append": self.options.brief, "snapshot": False},
        }

    def _secret_variables(self) -> dict[str, str]:
        """Map each header and environment value of the MCP servers to the variable that carries it."""
        values = (value for server in super().servers().values() for value in (server.env | server.headers).values())
        return {value: f"HERDSMAN_MCP_{number}" for number, value in enumerate(values)}
