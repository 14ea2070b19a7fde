"""A turn's tool calls. Each update of one, and each request about one, need only give what is new."""

from typing import Any

from acp import schema

from herdsman.harness.port import ToolUse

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
