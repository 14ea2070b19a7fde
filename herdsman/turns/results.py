"""A Lead's result: owed once it is given work or commits, and sent once, when it has nothing more to do."""

from herdsman.delivery import evidence, mailbox
from herdsman.model.messages import Kind, ResultOutcome
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx
from herdsman.turns.findings import Findings

_LONGEST_IN_A_PROMPT = 16_000


def account_for_turn(tx: Tx, lead: Session, text: str, findings: Findings, *, given_work: bool) -> None:
    assignment = lead.assignment
    assert assignment
    if findings.head and findings.head != assignment.head:
        assignment.head, assignment.merged = findings.head, False
    if given_work:
        lead.owed_result = text
    elif lead.owed_result is not None or assignment.head != assignment.reported_head:
        lead.owed_result = "\n\n".join(filter(None, (lead.owed_result, text)))

    if lead.owed_result is not None and not mailbox.has_mail(tx, lead):
        # Models like to set the word in bold, or as a heading.
        blocked = lead.owed_result.lstrip("*#` ").startswith("BLOCKED")
        outcome = ResultOutcome.BLOCKED if blocked else ResultOutcome.DONE
        send_result(tx, lead, outcome, lead.owed_result or "(It said nothing after its last tool call.)", findings.text)
        lead.owed_result, assignment.reported_head = None, assignment.head


def send_result(tx: Tx, lead: Session, outcome: ResultOutcome, text: str, postscript: str) -> None:
    """`postscript` is the hub's own part, which is never cut."""
    assignment = lead.assignment
    assert assignment
    ref = evidence.keep(tx, f"result of {assignment.branch}", f"{text}\n\n{postscript}".encode(), lead)
    if len(text) > _LONGEST_IN_A_PROMPT:
        text = f"{text[:_LONGEST_IN_A_PROMPT]}\n[Cut here. read_evidence with the ref {ref} has all of it.]"
    lead.last_result = f"{text}\n\n{postscript}"
    attributes = {"outcome": outcome, "branch": assignment.branch, "head": assignment.head or ""}
    mailbox.send(tx, assignment.project, Kind.RESULT, lead.last_result, sender=lead, attributes=attributes, ref=ref)
