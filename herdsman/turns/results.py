"""An assigned Lead's or an Agent's result: owed once it is given work, and sent once, when it waits for nothing."""

from herdsman.assignments.lookup import worktree_of
from herdsman.assignments.merged import note_unmerged
from herdsman.delivery import evidence, mailbox
from herdsman.model.messages import Kind, ResultOutcome, declares_blocked
from herdsman.sessions import lifecycle, verdicts
from herdsman.sessions.ownership import agents_of
from herdsman.sessions.supervision import handle_of, supervisor_of
from herdsman.store.tables import Assignment, Session
from herdsman.store.transaction import Tx
from herdsman.turns.findings import Findings

_LONGEST_IN_A_PROMPT = 16_000
_AFTER_A_LEADS_FAILURE = (
    "The work is paused, with its worktree and messages kept. Once the cause is cured, call resume_work."
)
_AFTER_AN_AGENTS_FAILURE = (
    "The Agent has ended, and changes that it made stay. Do its part yourself, or, once the cause is cured, "
    "call continue_agent with the whole task."
)


def report_if_due(tx: Tx, session: Session, text: str, findings: Findings | None, *, called_for: bool) -> None:
    """Take the final text of a turn that has just ended."""
    committed = session.assignment and findings and findings.head not in (session.assignment.reported_head, None)
    if called_for:
        session.owed_result = text
    elif session.owed_result is not None or committed:
        session.owed_result = "\n\n".join(filter(None, (session.owed_result, text)))

    owed = session.owed_result
    if owed is not None and not (session.question_id or agents_of(tx, session) or mailbox.has_work(tx, session)):
        report = owed or "(It said nothing after its last tool call.)"
        if session.is_reviewer:
            verdicts.give(tx, session, report)
        else:
            _send(
                tx, session, ResultOutcome.BLOCKED if declares_blocked(owed) else ResultOutcome.DONE, report, findings
            )
        session.owed_result = None


def report_failure(tx: Tx, session: Session, reason: str, findings: Findings | None) -> None:
    if session.is_reviewer:
        verdicts.break_off(tx, session, reason)
        return
    advice = _AFTER_AN_AGENTS_FAILURE if session.is_agent else _AFTER_A_LEADS_FAILURE
    unsent = f"\n\nBefore the turn that failed, it said:\n{session.owed_result}" if session.owed_result else ""
    _send(tx, session, ResultOutcome.FAILED, f"{reason}\n{advice}{unsent}", findings)


def _send(tx: Tx, session: Session, outcome: ResultOutcome, text: str, findings: Findings | None) -> None:
    attributes, measured = {"outcome": outcome, **handle_of(session)}, ""
    if session.assignment and findings:
        attributes["head"], measured = _note_head(session.assignment, findings), f"\n\n{findings.text}"
    ref = evidence.keep(tx, f"result of {session.name}", f"{text}{measured}".encode(), session)
    if len(text) > _LONGEST_IN_A_PROMPT:
        text = f"{text[:_LONGEST_IN_A_PROMPT]}\n[Cut here. read_evidence with the ref {ref} has all of it.]"

    receiver = supervisor_of(tx, session)
    assert receiver, "an owner outlives its Agents, and a Manager's seat its holder"
    mailbox.send(
        tx,
        receiver,
        Kind.RESULT,
        text + measured,
        sender=session,
        gives_work=session.is_agent,
        attributes=attributes,
        evidence=session.handoff,
        ref=ref,
    )
    session.handoff = []
    if session.is_agent:
        lifecycle.end(tx, session)


def _note_head(assignment: Assignment, findings: Findings) -> str:
    if findings.head and findings.head != assignment.head:
        assignment.head, assignment.target_head, assignment.merged = findings.head, None, False
    if findings.head and findings.is_ahead:
        note_unmerged(worktree_of(assignment), findings.head)
    assignment.reported_head = assignment.head
    return assignment.head or ""
