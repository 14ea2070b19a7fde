"""Ends a request, and tells those whom it concerns."""

from collections.abc import Sequence
from dataclasses import dataclass

from herdsman.assignments.dependencies import note_merged
from herdsman.delivery import evidence
from herdsman.integration.telling import News, tell_both, tell_manager
from herdsman.model.states import IntegrationOutcome, IntegrationState
from herdsman.model.text import ending
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Integration
from herdsman.store.transaction import Tx

OUTPUT_KEPT_LENGTH = 200_000


@dataclass(frozen=True)
class Ending:
    outcome: IntegrationOutcome
    text: str
    output: str = ""  # the check's
    target_head: str | None = None  # that holds it, once it is merged
    advice: str = ""  # for the Lead, where that is not to merge the target and mend the branch
    evidence: Sequence[str] = ()


def merged(request: Integration, target_head: str) -> Ending:
    work = request.assignment
    text = f"{work.branch} is merged into {work.upstream}, which is now at {target_head[:10]}."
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
    if end.output or not request.report:  # else it has that of the check that passed
        request.output = ending(end.output, OUTPUT_KEPT_LENGTH)
    work = request.assignment
    attributes = {"outcome": end.outcome, "head": request.head}
    if end.outcome is IntegrationOutcome.MERGED:
        work.head, work.target_head, work.merged = request.head, end.target_head, True
        note_merged(tx, work)
    if has_passed := end.outcome in (IntegrationOutcome.MERGED, IntegrationOutcome.OPENED):
        attributes |= {"retries": str(request.retries)} if request.retries else {}
    refs = [evidence.keep(tx, f"check of {work.branch}", end.output.encode(), None)] if end.output else []
    news = News(end.text, attributes, end.output, [*end.evidence, *refs])
    if end.outcome.is_for_the_lead:
        usual = f"Run `git merge {work.upstream}`, which may have moved. Then fix this, test, commit and report again."
        tell_both(tx, work, news, end.advice or usual)
    else:
        tell_manager(tx, work, news, request.report if has_passed else "")
