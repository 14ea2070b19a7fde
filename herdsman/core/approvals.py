"""Requests that wait for the person. Only `herdsman approve` says yes to one."""

from collections.abc import Sequence
from typing import cast

from sqlalchemy import ColumnElement, bindparam, select

from herdsman.model.api.commands import ApprovalRow
from herdsman.model.api.events import ApprovalClosedType
from herdsman.model.clock import iso
from herdsman.model.states import ApprovalKind, ApprovalState
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Approval, Assignment, Session
from herdsman.store.transaction import Tx

_CLOSING_EVENTS: dict[ApprovalState, ApprovalClosedType] = {
    ApprovalState.APPROVED: "approval.approved",
    ApprovalState.DENIED: "approval.denied",
    ApprovalState.VOID: "approval.void",
}
_PENDING = select(Approval).where(Approval.state == ApprovalState.PENDING).order_by(Approval.id)
_PERMISSIONS = _PENDING.where(Approval.session_id == bindparam("session"), Approval.kind == ApprovalKind.PERMISSION)


def ask(
    tx: Tx,
    kind: ApprovalKind,
    asker: Session,
    summary: str,
    assignment: Assignment | None = None,
    head: str | None = None,
    *,
    goal_id: str | None = None,
) -> Approval:
    """Store a request for the person, and have `notify` tell them of it."""
    goal_id = goal_id or (assignment or asker).goal_id
    approval = tx.insert(
        Approval(kind=kind, session=asker, summary=summary, assignment=assignment, head=head, goal_id=goal_id)
    )
    tx.record(asker, {"type": "approval.requested", "id": approval.id, "kind": kind, "summary": summary})
    tx.wake(Topic.ATTENTION, EVERYONE)
    return approval


def close(tx: Tx, approval: Approval, state: ApprovalState, reason: str | None = None) -> None:
    """End a pending request, and wake whatever waits for its answer."""
    approval.state, approval.reason = state, reason
    tx.record(
        approval.session, {"type": _CLOSING_EVENTS[state], "id": approval.id, "kind": approval.kind, "reason": reason}
    )
    tx.wake(Topic.APPROVAL, approval.id)


def pending(tx: Tx, *conditions: ColumnElement[bool]) -> Sequence[Approval]:
    """The pending requests that meet these conditions, oldest first."""
    return tx.scalars(_PENDING.where(*conditions)).all()


def pending_permissions(tx: Tx, session: Session) -> Sequence[Approval]:
    return tx.scalars(_PERMISSIONS, {"session": session.id}).all()


def pending_removals(tx: Tx, assignment: Assignment) -> Sequence[Approval]:
    return pending(tx, Approval.assignment_id == assignment.id, Approval.kind == ApprovalKind.REMOVE_WORKTREE)


def denial(approval: Approval) -> str:
    """A sentence that says that the person refused, with their reason."""
    return f'The person said no: "{approval.reason}"' if approval.reason else "The person said no."


def approval_row(approval: Approval) -> ApprovalRow:
    project = approval.session.project
    row: ApprovalRow = {
        "id": approval.id,
        "kind": approval.kind,
        "state": approval.state,
        "summary": current_summary(approval),
        "session": approval.session_id,
        "project": str(project.root) if project else None,
        "branch": approval.assignment.branch if approval.assignment else None,
        "time": iso(approval.created),
        "goal": approval.goal_id,
        "title": approval.goal.title if approval.goal else None,
        "lead": approval.assignment.lead_id if approval.assignment else None,
        "head": approval.head,
        "reason": approval.reason,
    }
    if request := approval.request:
        row |= {"checked": bool(request.checked), "checking": is_being_checked(approval), "proof": request.proof}
        row |= {"proof_text": request.proof_text, "check_report": request.report}
        if request.outcome:
            row |= {"outcome": request.outcome, "ending": request.ending}
    return cast("ApprovalRow", row | (request or approval).facts)


def current_summary(approval: Approval) -> str:
    """A request's summary, with what has become of its branch while it waits."""
    if approval.state is not ApprovalState.PENDING or not (work := approval.assignment):
        return approval.summary
    if approval.kind is ApprovalKind.REMOVE_WORKTREE:
        return "\n".join([removal_heading(work), *approval.summary.split("\n")[1:]])
    lines = [approval.summary]
    if request := approval.request:
        lines += [note for note in request.facts.get("notes", []) if note not in approval.summary]
        lines.append(request.proof_text)
    if approval.request and work.head and work.head != approval.head:
        lines.append(f"{work.branch} has moved on to {work.head[:10]}, so an approval merges nothing.")
    elif approval.request and work.merged:
        lines.append(f"{work.target_ref} holds it already, so an approval only tells the Manager so.")
    return "\n".join(filter(None, lines))


def removal_heading(work: Assignment) -> str:
    merged = "merged" if work.merged else "NOT merged"
    return f"Remove the worktree of {work.branch} ({merged} into {work.target_ref}). The branch stays."


def is_being_checked(approval: Approval) -> bool:
    """Whether a request is for a merge whose check has yet to end. Nobody is told of it until then."""
    return bool(approval.request and approval.request.checked is None and not approval.request.outcome)
