"""What a request passes before the queue takes it: a review, and then the person, each if the policy says so."""

from sqlalchemy import select

from herdsman.core import approvals
from herdsman.core.integration.outcomes import MergeResult, close, conclude, moved_meanwhile
from herdsman.core.integration.proof.prover import Finding
from herdsman.core.messaging import mailbox
from herdsman.core.messaging.notices import pass_on_reason
from herdsman.core.sessions import purposes
from herdsman.model.messages import Delivery, Kind
from herdsman.model.states import (
    ApprovalKind,
    ApprovalState,
    AssignmentState,
    IntegrationOutcome,
    IntegrationState,
    Lifecycle,
    Proof,
)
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
        tx.wake(Topic.MERGES, request.assignment.project_id)  # its reviewer is to see the proof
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


def apply_proof(tx: Tx, request: Integration, finding: Finding) -> bool:
    """Store a request's proof, and apply the policy's ruling on it. Return False if that takes it out of the queue."""
    if request.outcome or not request.rulings:
        return not request.outcome
    work, proof, ruling = request.assignment, finding.proof, request.rulings[finding.proof]
    is_new_warning = not set(request.weaker_tests).issuperset(finding.tests)
    request.proof, request.proof_text, request.weaker_tests = proof, f"Proof: {proof}. {finding.text}", [*finding.tests]
    tx.record(work.project, {"type": "integration.proved", "branch": work.branch, "proof": proof})
    if ruling["denial"]:
        denial = f"{work.branch} was not merged, as the policy forbids that. {ruling['denial']}"
        conclude(tx, request.id, MergeResult(IntegrationOutcome.DENIED, denial))
        return False
    is_approved = bool(request.approval and request.approval.state is ApprovalState.APPROVED)
    if ruling["asks"] and not request.approval_summary:
        request.approval_summary = "\n".join([request.description, *ruling["reasons"]])
    elif is_approved and is_new_warning and ruling != request.rulings[Proof.PROVEN]:  # the warning is a reason to ask
        request.approval = None
        request.approval_summary = f"{request.approval_summary}\nYou approved it before this proof was known."
    must_wait = request.state is IntegrationState.QUEUED and request.approval_summary and not request.approval
    if must_wait:
        request.checked, request.checking = True, False
        (hold if work.is_goal_branch else ask_or_enqueue)(tx, request)  # a goal's worker asks for a goal
    if is_new_warning and request.approval_summary and request.state is not IntegrationState.QUEUED:
        _tell_of_warning(tx, request)
    return not must_wait


def _tell_of_warning(tx: Tx, request: Integration) -> None:
    """Tell the Manager and the Lead, and wake neither: it is the person's to decide."""
    work = request.assignment
    text = f"{work.branch} has passed the check, and waits for the person. You need do nothing.\n{request.proof_text}"
    attributes = {"branch": work.branch, "proof": str(request.proof)}
    for receiver in (work.project, work.lead):
        if receiver and not (isinstance(receiver, Session) and receiver.lifecycle is Lifecycle.ENDED):
            mailbox.send(
                tx, receiver, Kind.NOTE, text, delivery=Delivery.QUIET, attributes=attributes, goal_id=work.goal_id
            )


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
