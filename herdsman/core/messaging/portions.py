"""Decides how many of the waiting messages go at once, and where a long one is cut.

Too long a prompt wedges a conversation, and a client drops the middle of too long a result. What does not fit stays
queued, in order.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from herdsman.model.fixed_limits import PROMPT_LENGTH, REQUEST_BYTES, RESULT_LENGTH
from herdsman.model.json_text import cut_for_result, json_length
from herdsman.store.tables import Message

_ADDED_ATTRIBUTES_LENGTH = 80  # `id`, `kind`, `tag` and the like


@dataclass(frozen=True)
class Portion:
    """The room that messages have in one prompt or result."""

    room: int
    cut: Callable[[str], str]  # gives what is shown of a text
    at_least_one: bool = True

    def size_of(self, message: Message) -> int:
        return json_length([message.attributes, self.cut(message.text)]) + _ADDED_ATTRIBUTES_LENGTH

    def oldest(self, messages: Sequence[Message]) -> Sequence[Message]:
        """The oldest messages that fit."""
        count = self._count_within(self.room, messages)
        return messages[: max(count, self.at_least_one)]

    def oldest_with_waking(self, messages: Sequence[Message]) -> Sequence[Message]:
        """The oldest messages that fit, of which one wakes the receiver. None if none does.

        That one overtakes the `quiet` ones that leave it no room, since those may not have a turn to themselves.
        """
        if not (first := next((message for message in messages if message.wakes), None)):
            return []
        if (left := self.room - self.size_of(first)) < 0 and not self.at_least_one:
            return []
        others = [message for message in messages if message is not first]
        chosen = {first, *others[: self._count_within(left, others)]}
        return [message for message in messages if message in chosen]

    def _count_within(self, room: int, messages: Sequence[Message]) -> int:
        for count, message in enumerate(messages):
            if (room := room - self.size_of(message)) < 0:
                return count
        return len(messages)


IN_A_PROMPT = Portion(PROMPT_LENGTH, lambda text: text[:PROMPT_LENGTH])
ON_A_RESULT = Portion(RESULT_LENGTH, cut_for_result)
FOR_A_SCRIPT = Portion(REQUEST_BYTES, lambda text: text)
