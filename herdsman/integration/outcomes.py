"""Ends a request, and tells those whom it concerns."""

from dataclasses import dataclass

from herdsman.assignments.dependencies import note_merged
from herdsman.delivery import evidence, mailbox
from herdsman.model.messages import Kind
from herdsman.model.states import IntegrationOutcome, IntegrationState, Lifecycle
from herdsman.model.text import ending
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Integration
from herdsman.store.transaction import Tx

_OUTPUT_SHOWN_LENGTH = 3000
OUTPUT_KEPT_LENGTH = 200_000


@dataclass(frozen=True)
class Ending:
    outcome: IntegrationOutcome
    text: str
    output: str = ""  # the check's
    target_head: str | None = None  # that holds it, once it is merged


def merged(request: Integration, target_head: str) -> Ending:
    work = request.assignment
    text = f"{work.branch} is merged into {work.target}, which is now at {target_head[:10]}."
    return Ending(IntegrationOutcome.MERGED, text, target_head=target_head)


def blocked(request: Integration, cause: str, output: str = "") -> Ending:
    text = f"{request.assignment.branch} was not merged, and nothing was touched. {cause}"
    return Ending(IntegrationOutcome.BLOCKED, f"{text}\nAsk again once that is cured.", output)


def moved_meanwhile(request: Integration) -> Ending:
    text = f"{request.assignment.branch} has moved on from {request.head[:10]}, so that head was not merged."
    return Ending(IntegrationOutcome.STALE, f"{text} The new one needs a review and a request of its own.")


def conclude(tx: Tx, request_id: str, end: Ending) -> None:
    request = tx.get_one(Integration, request_id)
    request.state, request.outcome = IntegrationState.DONE, end.outcome
    request.ending = end.text
    if end.outcome is IntegrationOutcome.BLOCKED:
        tx.wake(Topic.CONCERN, EVERYONE)
    if end.outcome is not IntegrationOutcome.MERGED:  # else it has that of the check that passed
        request.output = ending(end.output, OUTPUT_KEPT_LENGTH)
    assignment, lead = request.assignment, request.assignment.lead
    attributes = {"branch": assignment.branch, "outcome": end.outcome, "head": request.head}
    if end.outcome is IntegrationOutcome.MERGED:
        assignment.head, assignment.target_head, assignment.merged = request.head, end.target_head, True
        note_merged(tx, assignment)
        if request.retries:
            attributes["retries"] = str(request.retries)
    refs = [evidence.keep(tx, f"check of {assignment.branch}", end.output.encode(), None)] if end.output else []

    def tell(to: mailbox.Mailbox, advice: str) -> None:
        mailbox.send(
            tx,
            to,
            Kind.INTEGRATION,
            "\n".join(filter(None, (end.text, advice, _shown(end.output)))),
            gives_work=to is lead,
            attributes=attributes,
            evidence=refs,
        )

    if end.outcome is IntegrationOutcome.MERGED:
        tell(assignment.project, request.report)
    elif not end.outcome.is_for_the_lead:
        tell(assignment.project, "")
    elif not lead:
        tell(assignment.project, "The person has taken this work over, so it is theirs to mend.")
    elif lead.lifecycle is Lifecycle.ENDED:
        tell(assignment.project, "Its Lead is gone. To have it mended, call delegate_work with this branch.")
    else:
        paused = lead.lifecycle is Lifecycle.PAUSED
        tell(
            assignment.project,
            "Its Lead is paused: call resume_work."
            if paused
            else "Its Lead is mending that. Review its next result, and ask again.",
        )
        tell(
            lead,
            f"{assignment.target} may have moved since you began: merge it, fix this, test, commit and report again.",
        )


def _shown(output: str) -> str:
    if len(output) > _OUTPUT_SHOWN_LENGTH:
        return f"The end of the output. The evidence has more:\n{ending(output, _OUTPUT_SHOWN_LENGTH)}"
    return output and f"The whole output:\n{output}"
