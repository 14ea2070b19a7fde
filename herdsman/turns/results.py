"""A Lead's result: owed once it is given work or commits, and sent once, when it has nothing more to do."""

from herdsman.delivery import evidence, mailbox
from herdsman.model.messages import Kind, ResultOutcome, declares_blocked
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx
from herdsman.turns.findings import Findings

_LONGEST_IN_A_PROMPT = 16_000


def report_if_due(tx: Tx, lead: Session, text: str, findings: Findings, *, given_work: bool) -> None:
    """Take the final text of a turn that has just ended."""
    assignment = tx.get_one(Assignment, findings.assignment_id)
    if given_work:
        lead.owed_result = text
    elif lead.owed_result is not None or findings.head not in (assignment.reported_head, None):
        lead.owed_result = "\n\n".join(filter(None, (lead.owed_result, text)))

    if lead.owed_result is not None and not mailbox.has_work(tx, lead):
        outcome = ResultOutcome.BLOCKED if declares_blocked(lead.owed_result) else ResultOutcome.DONE
        _send(tx, lead, outcome, lead.owed_result or "(It said nothing after its last tool call.)", findings)
        lead.owed_result = None


def report_failure(tx: Tx, lead: Session, reason: str, findings: Findings) -> None:
    advice = "The work is paused, with its worktree and messages kept. Once the cause is cured, call resume_work."
    _send(tx, lead, ResultOutcome.FAILED, f"{reason}\n{advice}", findings)


def _send(tx: Tx, lead: Session, outcome: ResultOutcome, text: str, findings: Findings) -> None:
    assignment = tx.get_one(Assignment, findings.assignment_id)
    if findings.head and findings.head != assignment.head:
        assignment.head, assignment.merged = findings.head, False
    assignment.reported_head = assignment.head

    ref = evidence.keep(tx, f"result of {assignment.branch}", f"{text}\n\n{findings.text}".encode(), lead)
    if len(text) > _LONGEST_IN_A_PROMPT:
        text = f"{text[:_LONGEST_IN_A_PROMPT]}\n[Cut here. read_evidence with the ref {ref} has all of it.]"
    attributes = {"outcome": outcome, "branch": assignment.branch, "head": assignment.head or ""}
    whole = f"{text}\n\n{findings.text}"
    mailbox.send(tx, assignment.project, Kind.RESULT, whole, sender=lead, attributes=attributes, ref=ref)
