"""Tells a project's events as they happen, on standard error."""

import os
import sys
import time
from typing import Self

from herdsman.cli.output import inert, one_line, warn
from herdsman.client.connection import Answer

_ERASE_LINE = "\r\x1b[K"
_NAME_WIDTH = 18
_LINE_LENGTH = 160


class Narrator:
    """On a terminal it also keeps one last line that says who is doing what."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._began = time.monotonic()
        self.patience = 1 if self._live else 30  # seconds between updates when nothing happens

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, state: Answer) -> None:
        for event in state["events"]:
            if line := _describe(event):
                self.tell(*line)
        if self._live:
            busy = (row for row in state["sessions"] if row["status"] not in ("idle", "paused"))
            doing = " · ".join(f"{row['name']}: {row['tool'] or row['status']}" for row in busy)
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(_ERASE_LINE + one_line(inert(doing), width - 1), end="", file=sys.stderr, flush=True)

    def tell(self, who: str, what: str) -> None:
        self.clear()
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        warn(f"{minutes:>3}:{seconds:02}  {who:<{_NAME_WIDTH}} {one_line(what, _LINE_LENGTH)}")

    def clear(self) -> None:
        if self._live:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def _describe(event: Answer) -> tuple[str, str] | None:
    match event:
        case {"type": "session.appeared", "role": "manager", "name": name}:
            return name, "started"
        case {"type": "session.answered", "name": name, "excerpt": text}:
            return name, text
        case {"type": "session.retrying", "name": name, "seconds": seconds, "reason": reason}:
            return name, f"tries again in {seconds} s: {reason}"
        case {"type": "integration.started", "branch": branch, "check": str(check)}:
            return branch, f"checking the merge: {check}"
        case {"type": "approval.requested", "id": request, "summary": summary}:
            return "needs you", f"{request}: {summary.splitlines()[0]}"
        case {"type": "message.queued"}:
            return _describe_message(event)
    return None


def _describe_message(event: Answer) -> tuple[str, str] | None:
    attributes, first_line = event["attributes"], event["excerpt"].strip().partition("\n")[0]
    match event["kind"]:
        case "task" | "instruction" | "message":
            return attributes["from"], f"{event['kind']} to {event['to']}: {first_line}"
        case "result":
            return attributes["branch"], f"{attributes['outcome']}: {first_line}"
        case "integration" | "removal" if not event["session"]:  # the Manager's copy
            return attributes["branch"], f"{attributes['outcome']}: {first_line}"
    return None
