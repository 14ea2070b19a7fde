"""Parses the conversation in a model request. A scripted model knows nothing else, just like a real one."""

import html
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from herdsman.cli.demo.model_server import Message, ToolCall

ReceivedMessage = Mapping[str, str]  # an envelope's attributes, and its `text`

_ENVELOPE = re.compile(r"^<message ([^\n]*)>\n(.*?)\n</message>$", re.MULTILINE | re.DOTALL)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


class History:
    """The messages that a session has received, the tool calls that it has made, and their results."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self.received = [envelope for message in messages for envelope in _envelopes_in(message)]
        self.calls = [call for message in messages for call in message.tool_calls]
        self.results = [message.text for message in messages if message.role == "tool"]

    def this_turn(self) -> Self:
        """Return the part of the history that starts at the last prompt."""
        last_prompt = max(index for index, message in enumerate(self._messages) if message.role == "user")
        return type(self)(self._messages[last_prompt:])

    def first_not_made(self, calls: Iterable[ToolCall]) -> ToolCall | None:
        return next((call for call in calls if call not in self.calls), None)

    def result_of(self, call: ToolCall) -> str:
        return self.results[self.calls.index(call)]

    def branches_with(self, *outcomes: str) -> list[str]:
        """List the branches for which a received message reports one of `outcomes`."""
        return sorted({envelope["branch"] for envelope in self.received if envelope.get("outcome") in outcomes})


def _envelopes_in(message: Message) -> list[ReceivedMessage]:
    """Extract Herdsman's messages from a prompt, or from the `inbox` of a tool's result."""
    match message:
        case Message("user", prompt):
            return [_attributes_in(head) | {"text": text} for head, text in _ENVELOPE.findall(prompt)]
        case Message("tool", result) if result.startswith("{"):  # the harness's own tools answer in plain text
            return list(json.loads(result).get("inbox", ()))
    return []


def _attributes_in(head: str) -> dict[str, str]:
    return {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(head)}
