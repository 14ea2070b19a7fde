"""Ends a request, and tells those whom it concerns."""

from dataclasses import dataclass

from herdsman.delivery import evidence, mailbox
from herdsman.model.messages import Kind
from herdsman.model.states import IntegrationOutcome, IntegrationState, Lifecycle
from herdsman.model.text import ending
from herdsman.store.tables import Integration
from herdsman.store.transaction import Tx

_OUTPUT_SHOWN_LENGTH = 3000


@dataclass(frozen=True)
class Ending:
    outcome: IntegrationOutcome
    text: str
    output: str = ""  # the check's


def moved_meanwhile(request: Integration) -> Ending:
    text = f"{request.assignment.branch} has moved on from {request.head[:10]}, so that head was not merged."
    return Ending(IntegrationOutcome.STALE, f"{text} The new one needs a review and a request of its own.")


def conclude(tx: Tx, request_id: str, end: Ending) -> None:
    request = tx.get_one(Integration, request_id)
    request.state, request.outcome = IntegrationState.DONE, end.outcome
    assignment, lead = request.assignment, request.assignment.lead
    if end.outcome is IntegrationOutcome.MERGED:
        assignment.head, assignment.merged = request.head, True
    refs = [evidence.keep(tx, f"check of {assignment.branch}", end.output.encode(), None)] if end.output else []

    def tell(to: mailbox.Mailbox, advice: str) -> None:
        output = end.output and f"The output ends:\n{ending(end.output.rstrip(), _OUTPUT_SHOWN_LENGTH)}"
        mailbox.send(
            tx,
            to,
            Kind.INTEGRATION,
            "\n".join(filter(None, (end.text, advice, output))),
            gives_work=end.outcome.is_for_the_lead,
            attributes={"branch": assignment.branch, "outcome": end.outcome, "head": request.head},
            evidence=refs,
        )

    if not end.outcome.is_for_the_lead:
        tell(assignment.project, "")
    elif not lead or lead.lifecycle is Lifecycle.ENDED:
        tell(assignment.project, "Its Lead is gone. To have it mended, call delegate_work with this branch.")
    else:
        paused = lead.lifecycle is Lifecycle.PAUSED
        tell(
            assignment.project,
            "Its Lead is paused: call resume_work." if paused else "Its Lead is told, and will report.",
        )
        tell(lead, f"Merge {assignment.target} into your branch, mend this, test, commit and report again.")
