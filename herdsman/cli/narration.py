"""Tells a project's events as they happen, on standard error."""

import sys
import time
from typing import Self

from herdsman.cli.output import is_screen, warn, width_of
from herdsman.model.answers import JsonObject
from herdsman.model.errors import join_names
from herdsman.model.text import escape_terminal, one_line

_ERASE_LINE = "\r\x1b[K"
_NAME_WIDTH = 12
_SHORTEST_TEXT = 20


class Narrator:
    """On a terminal it also keeps one last line that says who is doing what."""

    def __init__(self, *, tells_requests: bool) -> None:
        self._tells_requests = tells_requests
        self._live = is_screen(sys.stderr)
        self._began = time.monotonic()
        self.timeout = 1 if self._live else 30  # seconds between updates when nothing happens

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, state: JsonObject) -> None:
        for event in state["events"]:
            if (self._tells_requests or event["type"] != "approval.requested") and (line := _describe(event)):
                self.tell(*line)
        if self._live:
            busy = (row for row in state["sessions"] if row["status"] not in ("idle", "paused"))
            doing = " · ".join(f"{row['name']}: {row['tool'] or row['status']}" for row in busy)
            print(
                _ERASE_LINE + one_line(escape_terminal(doing), width_of(sys.stderr)),
                end="",
                file=sys.stderr,
                flush=True,
            )

    def tell(self, who: str, what: str) -> None:
        self.clear()
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        heading = f"{minutes:>2}:{seconds:02}  {who:<{_NAME_WIDTH}} "
        warn(heading + one_line(what, max(width_of(sys.stderr) - len(heading), _SHORTEST_TEXT)))

    def clear(self) -> None:
        if self._live:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def _describe(event: JsonObject) -> tuple[str, str] | None:
    match event:
        case {"type": "integration.queued", "branch": branch}:
            return branch, "queued to merge"
        case {"type": "integration.started", "branch": branch, "check": str(check)}:
            first, *others = event.get("together", [branch])
            company = f" with {join_names(others, 3)}" if others else ""
            return (branch, f"checking the merge{company}: {check}") if branch == first else None
        case {"type": "review.ended", "branch": branch, "passed": True}:
            return branch, "has passed its review"
        case {"type": "pull_request.unfollowed" | "pull_request.withheld", "branch": branch, "reason": reason}:
            return branch, reason
        case {"type": "approval.requested", "id": request, "summary": summary}:
            return "needs you", f"{request}: {summary.splitlines()[0]}"
        case {"type": "hub.held_up", "reason": reason}:
            return "needs you", f"work is held up: {reason}"
        case {"type": "message.queued"}:
            return _describe_message(event)
    return _describe_session(event) or _describe_cluster(event)


def _describe_cluster(event: JsonObject) -> tuple[str, str] | None:
    match event:
        case {"type": "cluster.awaited", "name": name, "reason": reason}:
            return name, reason
        case {"type": "work.placed", "branch": branch, "machine": machine, "left": {"machine": lost}}:
            return branch, f"goes on from its last saved state on {machine or 'this machine'}, as {lost} is gone"
        case {"type": "work.placed", "branch": branch, "machine": str(machine)}:
            return branch, f"is on {machine}"
        case {"type": "work.out_of_step", "reason": reason}:
            return "needs you", reason
    return None


def _describe_session(event: JsonObject) -> tuple[str, str] | None:
    match event:
        case {"type": "session.appeared", "role": "manager", "name": name}:
            return name, "started"
        case {"type": "session.launched", "resumed": False, "name": name, "harness": harness, "model": model}:
            return name, f"runs on {harness}, with {model or 'its own choice of model'}"
        case {"type": "session.answered", "name": name, "excerpt": text}:
            return name, text
        case {"type": "session.retrying", "name": name, "seconds": seconds, "reason": reason}:
            return name, f"tries again in {seconds} s: {reason}"
        case {"type": "session.stalled", "name": name, "reason": reason}:
            return name, f"is held up. {reason}"
        case {"type": "session.over_budget" | "session.unpriced" | "notify.failed", "reason": reason}:
            return "needs you", reason
        case {"type": "session.moved", "name": name, "harness": harness, "reason": reason}:
            return name, f"moves {f'to {harness}' if harness else 'back'}. {reason}"
    return None


def _describe_message(event: JsonObject) -> tuple[str, str] | None:
    attributes, first_line = event["attributes"], event["excerpt"].strip().partition("\n")[0]
    match event["kind"]:
        case "task" | "instruction" | "message" | "prompt" | "note" | "question" | "reply":
            return attributes["from"], f"{event['kind']} to {event['to']}: {first_line}"
        case "result":
            outcome = "" if attributes["outcome"] == "blocked" else f"{attributes['outcome']}: "  # its text says so
            return attributes.get("branch", attributes["from"]), outcome + first_line
        case "integration" | "removal" if not event["session"]:  # the Manager's copy
            return attributes["branch"], first_line
    return None
