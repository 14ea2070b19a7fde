"""What the hub shows the person, beside the rows of returns.py."""

from typing import NotRequired, TypedDict

from herdsman.model.api.tools import AssignmentRow, SessionRow


class AttentionItem(TypedDict):
    """Something that waits for the person. `id` is new for each occurrence; a request's is its own."""

    id: str
    kind: str  # a request's, or `question`, `blocked`, `unfollowed`, `failed` or `budget`
    is_request: bool
    session: str
    project: str | None
    branch: str | None
    summary: str
    advice: str  # the command that deals with it


class MergeRow(TypedDict):
    """A request to merge. `state` is `reviewing`, `asking`, `queued` or `checking`, and then its outcome."""

    id: str
    branch: str
    project: str
    session: str | None
    head: str
    state: str
    is_open: bool
    ending: str


class Board(TypedDict):
    """The rows that have changed, by ID, or all of them if `whole`. One of `changed` that has none is over."""

    cursor: str
    whole: bool
    changed: list[str]
    sessions: dict[str, SessionRow]
    assignments: dict[str, AssignmentRow]
    concerns: list[AttentionItem]
    merges: list[MergeRow]


class TranscriptItem(TypedDict):
    """One message, one stretch of speech or one tool call. The last two may still change under their ID."""

    id: str
    kind: str  # an entry's, or `operator` for what it heard from the person
    time: str
    origin: str  # of what it heard from anyone but the person, such as "result from fix-login (lead)"
    text: str


class Passages(TypedDict):
    """A stretch of a transcript. The next starts at `since`, and so again with whatever may still change."""

    hub: NotRequired[str]  # which the door adds
    cursor: str
    session: SessionRow
    passages: list[TranscriptItem]
    since: str
    more: bool
    at_work: bool  # it will go on with no help from the person
    concerns: list[AttentionItem]
