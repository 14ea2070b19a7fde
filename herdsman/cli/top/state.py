"""The copy of the hub's rows that `top` shows."""

from typing import NamedTuple, TypeVar

from herdsman.model.api.commands import AttentionItem, Board, MergeRow
from herdsman.model.api.tools import AssignmentRow, GoalRow, SessionRow

R = TypeVar("R")


class Selection(NamedTuple):
    """What a row is about, and so what a key acts on."""

    session: str | None
    project: str | None = None
    branch: str | None = None
    waiting: AttentionItem | None = None
    remark: str = ""  # to stand above the transcript


class HubState:
    def __init__(self) -> None:
        self.sessions: dict[str, SessionRow] = {}
        self.assignments: dict[str, AssignmentRow] = {}
        self.attention: list[AttentionItem] = []
        self.merges: list[MergeRow] = []
        self.goals: list[GoalRow] = []

    def update(self, board: Board) -> None:
        self.sessions = _merged(self.sessions, board["sessions"], board)
        self.assignments = _merged(self.assignments, board["assignments"], board)
        self.attention, self.merges, self.goals = board["concerns"], board["merges"], board.get("goals", [])

    def lead_of(self, project: str | None, branch: str | None) -> str | None:
        works = (work for work in self.assignments.values() if (work["project"], work["branch"]) == (project, branch))
        return next((work["session"] for work in works), None)

    def subject_of(self, item: AttentionItem) -> str:
        """Return the session that an item is about.

        For a merge or a removal that is the Lead, though a Manager asks.
        """
        is_on_work = item["kind"] in ("integrate", "remove_worktree")
        return (self.lead_of(item["project"], item["branch"]) if is_on_work else None) or item["session"]

    def requests_of(self, selection: Selection) -> list[AttentionItem]:
        if selection.waiting:
            return [each for each in self.attention if each["id"] == selection.waiting["id"] and each["is_request"]]
        requests = [each for each in self.attention if each["is_request"]]
        if not selection.session:  # a goal
            return [
                each
                for each in requests
                if selection.branch and (each["project"], each["branch"]) == (selection.project, selection.branch)
            ]
        return [each for each in requests if self.subject_of(each) == selection.session]


def _merged(known: dict[str, R], news: dict[str, R], board: Board) -> dict[str, R]:
    """Apply a board's changes to the known rows. They stay sorted by age, so that each keeps its place."""
    changed = set(board["changed"])
    rows = news if board["whole"] else {key: row for key, row in known.items() if key not in changed} | news
    return dict(sorted(rows.items(), key=lambda item: int(item[0][1:])))
