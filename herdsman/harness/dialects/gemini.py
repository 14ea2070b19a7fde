"""Gemini CLI."""

from collections.abc import Sequence
from importlib import resources

from acp import schema

from herdsman.harness.dialects.plain import Dialect, Json
from herdsman.harness.port import PermissionRequest
from herdsman.settings.schema import HUB_SERVER

_POLICY = resources.files(__package__) / "gemini_policy.toml"


class Gemini(Dialect):
    @property
    def command(self) -> Sequence[str]:
        return [*self.program.command, "--admin-policy", str(_POLICY)]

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
