"""The client's side of ACP: what a harness tells and asks the hub.

A turn's tool calls. Each update of one, and each request about one, need only give what is new.
"""

from collections.abc import Callable
from typing import Any

import anyio
from acp import schema

from herdsman.adapters.concurrency import cancelled_when
from herdsman.adapters.harness.dialects.plain import Dialect, Json
from herdsman.adapters.harness.interface import Listener, PermissionRequest, Said, ToolUse, Update, Usage


class Callbacks:
    def __init__(self, dialect: Dialect, listener: Listener) -> None:
        self.replaying = True  # a loaded conversation tells its history again, which is no news
        self.calls = Calls()
        self.commands: list[str] | None = None
        self.notices: dict[str, Json] = {}  # the latest of each extension's
        self.shown: set[str] = set()  # the proofs of a compaction that this prompt has brought
        self.compactions = 0
        self.refusals = 0
        self.cancelled = False
        self.reports_cost = False
        self._dialect = dialect
        self._listener = listener
        self._heard = anyio.Event()
        self._context_used = 0
        self._speaking: str | None = None  # the ID of the message that the last words belonged to

    def begin_prompt(self) -> None:
        self.calls, self.shown, self._speaking = Calls(), set(), None

    def cancel(self) -> None:
        self.cancelled = True
        self._rouse()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait for something that the harness has yet to tell."""
        while not condition():
            await self._heard.wait()

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if isinstance(update, schema.AvailableCommandsUpdate):
            self.commands = [command.name for command in update.available_commands]
        elif not self.replaying:
            self._listener.hear(self._translate(self._dialect.screen(update)))
        self._rouse()

    async def ext_notification(self, method: str, params: Json) -> None:
        self.notices[method] = params
        self._rouse()

    async def auth_status_update(self, **_: Any) -> None:
        """Of no use here, but the SDK logs an error for a notification that nobody takes."""

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **meta: Any
    ) -> schema.RequestPermissionResponse:
        request = self._dialect.request(self.calls.completed(tool_call), meta)
        allowed = request is None or await self._permitted_before_a_cancel(request)
        self._listener.hear(None)  # the wait for a person was not its silence
        self.refusals += not allowed
        # Never `allow_always` by choice: the policy must see the next request too.
        wanted = ("allow_once", "allow_always") if allowed else ("reject_once", "reject_always")
        chosen = next((option for kind in wanted for option in options if option.kind == kind), None)
        if chosen and not self.cancelled:
            return schema.RequestPermissionResponse(
                outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
            )
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def _permitted_before_a_cancel(self, request: PermissionRequest) -> bool:
        """ACP wants an answer to every open request of a cancelled turn, which may not end without one."""
        async with cancelled_when(lambda: self.until(lambda: self.cancelled)):
            return await self._listener.permits(request)
        return False

    def _translate(self, update: object) -> Update | None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text), message_id=message):
                earlier, self._speaking = self._speaking, message
                self.shown.add("summary")
                return Said(text, anew=earlier not in (None, message))
            case schema.ToolCallStart():
                self._speaking = None
                return self.calls.learn(update)
            case schema.ToolCallProgress():
                return self.calls.learn(update)
            case schema.CompactionUpdate(status="completed"):
                self.shown.add("update")
                self.compactions += 1
            case schema.UsageUpdate(used=used, size=size, cost=cost):
                self.compactions += used < self._context_used / 2  # most harnesses do not say that they compacted
                self._context_used = used
                self.reports_cost |= cost is not None
                return Usage(used, size, cost.amount if cost and cost.currency == "USD" else None)
        return None

    def _rouse(self) -> None:
        self._heard.set()
        self._heard = anyio.Event()


_TELLING_FIELDS = ("title", "kind", "locations", "raw_input", "field_meta")
_OVER = ("completed", "failed")


class Calls:
    def __init__(self) -> None:
        self.open: dict[str, dict[str, Any]] = {}
        self.latest: str | None = None

    def learn(self, news: schema.ToolCallStart | schema.ToolCallProgress) -> ToolUse:
        call, starts = news.tool_call_id, isinstance(news, schema.ToolCallStart)
        if starts:
            self.latest = call
        if news.status in _OVER:
            self.open.pop(call, None)
        elif starts or call in self.open:
            self.open[call] = self._with(news)
        return ToolUse(id=call, title=news.title, starts=starts, running=call in self.open)

    def completed(self, news: schema.ToolCallUpdate) -> schema.ToolCallUpdate:
        """All that is known of a call."""
        known = self._with(news)
        # A file that is moved has its old place as a location, and its new one only in the diff.
        paths = [*(location.path for location in known.pop("locations", [])), *known.pop("changed", [])]
        locations = [schema.ToolCallLocation(path=path) for path in dict.fromkeys(paths)]
        return schema.ToolCallUpdate(tool_call_id=news.tool_call_id, locations=locations, **known)

    def _with(self, news: schema.ToolCall | schema.ToolCallUpdate) -> dict[str, Any]:
        told = {name: getattr(news, name) for name in _TELLING_FIELDS}
        told["changed"] = [part.path for part in news.content or [] if isinstance(part, schema.Diff)]
        return self.open.get(news.tool_call_id, {}) | {name: value for name, value in told.items() if value}
