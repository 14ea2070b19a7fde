"""Answers a program's hook at the end of a turn, with the messages that wait for its session."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress

from herdsman.client.endpoint import Endpoint
from herdsman.client.exchange import Exchange
from herdsman.model.errors import HerdsmanError
from herdsman.model.messages import Envelope

# What a hook calls, where it can call an MCP tool. No list holds it, so no model knows of it.
HOOK_TOOL = "turn_ended"
LET_IT_END = "{}"

_FETCH_SECONDS = 5  # well within a hook's timeout, or the program could stop listening as messages are taken


Verdict = Callable[[bool], str]  # from whether a hook has continued this turn already, to the hook's output


def never_continue(continued: bool) -> str:
    return LET_IT_END


class TurnEnd:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._has_continued = False  # Gemini CLI forgets that at the continuation's first tool call

    def verdict(self, continued: bool) -> str:
        """A turn is continued once at most. So no two programs keep each other going, and no program's cap is hit."""
        envelopes = [] if continued or self._has_continued else self._fetch()
        self._has_continued = bool(envelopes)
        reason = "\n".join(envelope.in_prompt() for envelope in envelopes)
        return json.dumps({"decision": "block", "reason": reason}) if envelopes else LET_IT_END

    def _fetch(self) -> list[Envelope]:
        exchange = Exchange(self._endpoint, "wait_for_messages", {"timeout": 0, "waking_only": True})
        (giving_up := threading.Timer(_FETCH_SECONDS, exchange.hang_up)).start()
        inbox = []
        with suppress(HerdsmanError):
            inbox = exchange.run(wait_until=0)["inbox"]
        giving_up.cancel()
        return [Envelope(text=message.pop("text"), attributes=message) for message in inbox]
