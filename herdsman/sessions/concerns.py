"""What waits for the person: requests, unanswered questions, and merges or work that cannot go on."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from herdsman import approvals
from herdsman.model.states import AssignmentState, IntegrationOutcome, PauseCause
from herdsman.model.text import beginning
from herdsman.model.views import Concern
from herdsman.sessions import questions
from herdsman.sessions.lookup import unended_sessions
from herdsman.sessions.ownership import owner_of
from herdsman.store.tables import Approval, Assignment, Integration, PullRequest, Session
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 2000
_UNFOLLOWED = (
    select(PullRequest)
    .join(Integration)
    .join(Assignment)
    .where(PullRequest.trouble.is_not(None), Assignment.state != AssignmentState.RETIRED)
)


def concerns(tx: Tx) -> list[Concern]:
    asking = unended_sessions(tx, Session.nudges > 0)
    halted = unended_sessions(tx, Session.pause_cause.in_([PauseCause.FAILED, PauseCause.BUDGET]))
    return [
        *map(_request, approvals.pending(tx)),
        *(_question(tx, agent) for agent in asking if questions.is_overlooked(agent)),
        *(_blocked(tx, request) for request in _blocked_merges(tx)),
        *(_unfollowed(tx, pull) for pull in tx.scalars(_UNFOLLOWED)),
        *map(_halt, halted),
    ]


def _request(approval: Approval) -> Concern:
    advice = f"`herdsman approve {approval.id}` or `herdsman deny {approval.id}`"
    concern = _about(approval.session, approval.id, approval.kind, approval.summary, advice)
    branch = approval.assignment.branch if approval.assignment else concern["branch"]
    return {**concern, "is_request": True, "branch": branch}


def _question(tx: Tx, agent: Session) -> Concern:
    owner, question = owner_of(tx, agent), questions.question_of(tx, agent)
    assert question
    summary = f"{owner.name} has not answered its Agent {agent.label}: {beginning(question.text, _QUOTED_LENGTH)}"
    return _about(owner, question.id, "question", summary, f"`herdsman say {owner.id} TEXT`")


def _blocked_merges(tx: Tx) -> Sequence[Integration]:
    """Those that have been neither asked for again nor done by hand."""
    later = aliased(Integration)
    superseded = exists().where(later.assignment_id == Integration.assignment_id, later.id > Integration.id)
    unmerged = (Assignment.state != AssignmentState.RETIRED, ~Assignment.merged, ~superseded)
    blocked = select(Integration).join(Assignment).where(Integration.outcome == IntegrationOutcome.BLOCKED, *unmerged)
    return tx.scalars(blocked.order_by(Integration.id)).all()


def _blocked(tx: Tx, request: Integration) -> Concern:
    lead, summary = tx.get_one(Session, request.assignment.lead_id), beginning(request.ending, _QUOTED_LENGTH)
    advice = "`herdsman chat` to have the Manager ask again, once that is cured"
    return _about(lead, request.id, IntegrationOutcome.BLOCKED, summary, advice)


def _unfollowed(tx: Tx, pull: PullRequest) -> Concern:
    lead, summary = (
        tx.get_one(Session, pull.request.assignment.lead_id),
        f"{pull.url} cannot be followed. {pull.trouble}",
    )
    return _about(lead, pull.id, "unfollowed", summary, "`gh auth status`. The hub goes on trying, and misses nothing")


def _halt(session: Session) -> Concern:
    occurrence, summary = f"{session.id}/{session.generation}", f"{session.name} is paused. {session.pause_reason}"
    advice = f"`herdsman resume {session.id}`, once that is cured"
    return _about(session, occurrence, str(session.pause_cause), summary, advice)


def _about(session: Session, occurrence: str, kind: str, summary: str, advice: str) -> Concern:
    return {
        "id": occurrence,
        "kind": kind,
        "is_request": False,
        "session": session.id,
        "project": str(session.project.root) if session.project else None,
        "branch": session.branch,
        "summary": summary,
        "advice": advice,
    }
