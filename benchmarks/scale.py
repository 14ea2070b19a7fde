"""The same calls on a large store, and on one with a tenth of it."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import history
from benchmarks.figures import Figure, medians, milliseconds
from benchmarks.stage import Stage

_SESSIONS = 1000
_ROWS = 1_000_000
_ROUNDS = 30
_TIMES_AS_SLOW = 2


def measure(stage: Stage) -> Iterator[Figure]:
    with Stage.set_up() as tenth:
        small, large = _calls(tenth, _SESSIONS // 10, _ROWS // 10), _calls(stage, _SESSIONS, _ROWS)
        for name in large:
            timings = {"small": partial(milliseconds, small[name]), "large": partial(milliseconds, large[name])}
            with stage.profiled(name.replace(" ", "-")):
                took = medians(timings, _ROUNDS)
            yield Figure(f"at scale: {name}", took["large"], "ms", at_most=_TIMES_AS_SLOW * took["small"])


def _calls(stage: Stage, sessions: int, rows: int) -> dict[str, Callable[[], object]]:
    stage.start_hub()
    lead, outsider = stage.join("lead").client, stage.join("lead", stage.new_repository("other")).client
    stage.herdsman("hub", "stop")
    history.fill(stage.home.database, stage.repository, "p1", sessions, rows)
    stage.start_hub()
    stage.wait_until_idle()
    return {
        "send": partial(lead.message_peer, session="old-7", message="Hello.", delivery="quiet"),
        "a page of sessions": partial(lead.call, "list_sessions", limit=50),
        "a page of messages": stage.hub.messages,
        "a page of a transcript": partial(stage.hub.transcript, session="old-7", limit=50),
        "search for a common text": partial(lead.search_output, text=history.COMMON),
        "search for a rare text": partial(lead.search_output, text=history.RARE),
        "search for a text that is common in other projects": partial(outsider.search_output, text=history.COMMON),
        "search in one session": partial(lead.search_output, text=history.COMMON, session="old-7", limit=5),
    }
