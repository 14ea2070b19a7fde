"""What `top` knows of the herd."""

from typing import NamedTuple, TypeVar

from herdsman.model.api.commands import AttentionItem, Board, MergeRow
from herdsman.model.api.tools import AssignmentRow, SessionRow

R = TypeVar("R")


class Choice(NamedTuple):
    """What a row is about, and so what a key acts on."""

    session: str | None
    project: str | None = None
    branch: str | None = None
    concern: AttentionItem | None = None
    remark: str = ""  # to stand above the transcript


class Herd:
    def __init__(self) -> None:
        self.sessions: dict[str, SessionRow] = {}
        self.assignments: dict[str, AssignmentRow] = {}
        self.concerns: list[AttentionItem] = []
        self.merges: list[MergeRow] = []

    def update(self, board: Board) -> None:
        self.sessions = _merged(self.sessions, board["sessions"], board)
        self.assignments = _merged(self.assignments, board["assignments"], board)
        self.concerns, self.merges = board["concerns"], board["merges"]

    def lead_of(self, project: str | None, branch: str | None) -> str | None:
        works = (work for work in self.assignments.values() if (work["project"], work["branch"]) == (project, branch))
        return next((work["session"] for work in works), None)

    def subject_of(self, concern: AttentionItem) -> str:
        """A Manager asks for a merge or a removal, but it is the Lead's work that is judged."""
        is_on_work = concern["kind"] in ("integrate", "remove_worktree")
        return (self.lead_of(concern["project"], concern["branch"]) if is_on_work else None) or concern["session"]

    def requests_of(self, choice: Choice) -> list[AttentionItem]:
        if choice.concern:
            return [each for each in self.concerns if each["id"] == choice.concern["id"] and each["is_request"]]
        return [each for each in self.concerns if each["is_request"] and self.subject_of(each) == choice.session]


def _merged(known: dict[str, R], news: dict[str, R], board: Board) -> dict[str, R]:
    """Oldest first, so that rows keep their places."""
    changed = set(board["changed"])
    rows = news if board["whole"] else {key: row for key, row in known.items() if key not in changed} | news
    return dict(sorted(rows.items(), key=lambda item: int(item[0][1:])))
