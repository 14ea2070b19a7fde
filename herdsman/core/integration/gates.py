"""What a request passes before the queue takes it: a review, and then the person, each if the policy says so."""

from sqlalchemy import select

from herdsman.core import approvals
from herdsman.core.integration.outcomes import MergeResult, close, conclude, moved_meanwhile
from herdsman.core.messaging.notices import pass_on_reason
from herdsman.core.sessions import purposes
from herdsman.model.states import ApprovalKind, ApprovalState, AssignmentState, IntegrationOutcome, IntegrationState
from herdsman.model.text import truncate
from herdsman.store.signals import Topic
from herdsman.store.tables import Approval, Integration, Review, Session
from herdsman.store.transaction import Tx

_REVIEW_SHOWN_LENGTH = 2000


def submit(tx: Tx, request: Integration, *, needs_review: bool) -> Integration:
    """Store a new request, and send it to a reviewer, to the person or straight to the queue."""
    if needs_review and not _passed_review(tx, request):
        request.state = IntegrationState.REVIEWING
        tx.wake(Topic.REVIEW, tx.insert(request).id)
    else:
        ask_or_enqueue(tx, request)
    return tx.insert(request)


def ask_or_enqueue(tx: Tx, request: Integration) -> None:
    """Ask the person about a request that needs no more review, or queue it if it may merge unasked."""
    if not request.approval_summary:
        enqueue(tx, request)
        return
    hold(tx, request)
    summary, asker = request.approval_summary, tx.get_one(Session, request.requester_id)
    if review := _passed_review(tx, request):
        summary += f"\nA reviewer has passed it:\n{truncate(review.report or '', _REVIEW_SHOWN_LENGTH)}"
    request.approval = approvals.ask(tx, ApprovalKind.INTEGRATE, asker, summary, request.assignment, request.head)


def hold(tx: Tx, request: Integration) -> None:
    """Have a request wait, and the queue check it meanwhile."""
    request.state = IntegrationState.ASKING
    tx.wake(Topic.MERGES, request.assignment.project_id)


def withdraw(tx: Tx, request: Integration) -> None:
    """End a request whose branch has a newer head. A queued one is left for the queue to end."""
    if request.state is IntegrationState.QUEUED:
        return
    _stop_review(tx, request, "The branch has a new commit.")
    conclude(tx, request.id, moved_meanwhile(request))


def cancel(tx: Tx, request: Integration, reason: str) -> None:
    """End a request that is no longer wanted. Nobody is told, since whoever ends it has said why."""
    _stop_review(tx, request, reason)
    close(tx, request, IntegrationOutcome.STALE, reason)


def _stop_review(tx: Tx, request: Integration, reason: str) -> None:
    if review := review_of(tx, request.id):
        purposes.abort(tx, review.reviewer, reason)


def on_integration_decided(tx: Tx, approval: Approval) -> None:
    request = approval.request
    assert request
    if approval.state is ApprovalState.APPROVED:
        enqueue(tx, request)
        return
    text, work = approvals.denial(approval), request.assignment
    if pass_on_reason(tx, approval, work.lead, "the merge of your branch"):
        sequel = "but is paused: call resume_work" if work.state is AssignmentState.PAUSED else "and will report again"
        text += f"\nIts Lead has that too, {sequel}."
    conclude(tx, request.id, MergeResult(IntegrationOutcome.DENIED, text))


def review_of(tx: Tx, request_id: str) -> Review | None:
    return tx.scalar(select(Review).where(Review.request_id == request_id))


def _passed_review(tx: Tx, request: Integration) -> Review | None:
    """The review that passed a request's head, for this request or an earlier one."""
    same_head = (Integration.assignment_id == request.assignment.id, Integration.head == request.head)
    return tx.scalar(select(Review).join(Integration).where(*same_head, Review.passed.is_(True)).limit(1))


def enqueue(tx: Tx, request: Integration) -> None:
    request.state = IntegrationState.QUEUED
    tx.record(request.assignment.project, {"type": "integration.queued", "branch": request.assignment.branch})
    tx.wake(Topic.MERGES, request.assignment.project_id)
