"""Gemini CLI."""

from collections.abc import Sequence

from acp import schema

from herdsman.harness.dialects.plain import Dialect, Json
from herdsman.harness.port import PermissionRequest
from herdsman.settings.schema import HUB_SERVER

# It outranks the person's own rules, their denials too, so it covers only what Herdsman's policy may stop.
_POLICY = """
[[rule]]
toolName = "run_shell_command"
commandRegex = '{commands}'
decision = "ask_user"
priority = 900

[[rule]]
toolName = ["write_file", "replace"]
decision = "ask_user"
priority = 900
"""


class Gemini(Dialect):
    def command(self) -> Sequence[str]:
        commands = ".*" if self.opening.asks_for_commands else ".*(push|sudo|doas)"
        policy = self.private_file("policy.toml", _POLICY.format(commands=commands))
        return [*self.program.command, "--admin-policy", str(policy)]

    def screen(self, update: object) -> object | None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                return None if text.startswith("[MODE_UPDATE] ") else update
        return update

    def request(self, call: schema.ToolCallUpdate, meta: Json) -> PermissionRequest | None:
        match call.field_meta:
            case {"gemini-cli": {"mcp": {"server_name": server}}} if server == HUB_SERVER:
                return None
        return super().request(call, meta)

    def conclude(self, reply: schema.PromptResponse) -> schema.PromptResponse:
        if usage := reply.usage:  # thoughts are billed as output, and it leaves them out
            usage.output_tokens += usage.thought_tokens or 0
            usage.total_tokens += usage.thought_tokens or 0
        return reply

    def model_used(self, reply: schema.PromptResponse) -> str | None:
        match reply.field_meta:
            case {"quota": {"model_usage": [*_, {"model": str(model)}]}}:
                return model
        return None
