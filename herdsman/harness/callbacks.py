"""The client's side of ACP: what a harness tells and asks the hub."""

import shlex
from typing import Any

from acp import schema

from herdsman.harness.port import Listener, PermissionRequest, Said, ToolUse, Update, Usage

_TELLING_FIELDS = ("title", "kind", "locations", "raw_input")
_OVER = ("completed", "failed")


class Callbacks:
    def __init__(self, listener: Listener) -> None:
        self.replaying = True  # a loaded conversation tells its history again, which is no news
        self._listener = listener
        self._calls: dict[str, dict[str, Any]] = {}

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if self.replaying:
            return
        if isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            self._learn(update)
        if translated := _translate(update):
            self._listener.hear(translated)

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        # Never `allow_always` by choice: the policy must see the next request too.
        allowed = await self._listener.permits(_request(self._learn(tool_call)))
        wanted = ("allow_once", "allow_always") if allowed else ("reject_once", "reject_always")
        if chosen := next((option for kind in wanted for option in options if option.kind == kind), None):
            return schema.RequestPermissionResponse(
                outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
            )
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    def _learn(self, news: schema.ToolCall | schema.ToolCallUpdate) -> schema.ToolCallUpdate:
        """All that is known of a tool call. A permission request, like any update, need only give what is new."""
        known = self._calls.pop(news.tool_call_id, {})
        known |= {name: value for name in _TELLING_FIELDS if (value := getattr(news, name))}
        if news.status not in _OVER:
            self._calls[news.tool_call_id] = known
        return schema.ToolCallUpdate(tool_call_id=news.tool_call_id, **known)


def _translate(update: object) -> Update | None:
    match update:
        case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
            return Said(text)
        case schema.ToolCallStart() | schema.ToolCallProgress():
            return ToolUse(
                id=update.tool_call_id,
                title=update.title,
                starts=isinstance(update, schema.ToolCallStart),
                running=update.status not in _OVER,
            )
        case schema.UsageUpdate(cost=cost):
            return Usage(update.used, update.size, cost.amount if cost and cost.currency == "USD" else None)
    return None


def _request(call: schema.ToolCallUpdate) -> PermissionRequest:
    title = call.title or "a tool that it does not name"
    command = call.raw_input.get("command") if isinstance(call.raw_input, dict) else None
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    return PermissionRequest(
        title=title,
        kind=call.kind or ("other" if call.title or command else "unknown"),
        paths=[location.path for location in call.locations or []],
        # Some harnesses give the command as the title only.
        command=str(command) if command else title if call.kind == "execute" else None,
    )
