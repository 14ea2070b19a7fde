"""Claude Code, through claude-agent-acp."""

from herdsman.harness.dialects.plain import Dialect, Json
from herdsman.harness.port import Editing
from herdsman.settings.schema import HUB_SERVER

_EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"]
# These would start turns that the hub does not know of, or move the work to another folder.
_UNSUPERVISED_TOOLS = ["CronCreate", "ScheduleWakeup", "EnterWorktree"]


class Claude(Dialect):
    reopens_to_compact = True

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
