"""The worker of each review: starts its reviewer, acts on the verdict, and clears its worktree away."""

from collections.abc import Iterable

from sqlalchemy import select

from herdsman.assignments.machines.saving import current_heads
from herdsman.delivery import evidence, mailbox
from herdsman.integration.gates import ask_or_enqueue, review_of
from herdsman.integration.outcomes import Ending, blocked, conclude, moved_meanwhile
from herdsman.integration.reviewer import clear_away, start_reviewer
from herdsman.model.errors import HerdsmanError
from herdsman.model.messages import Delivery, Kind
from herdsman.model.states import IntegrationOutcome, IntegrationState, Lifecycle
from herdsman.model.text import beginning
from herdsman.services import Services
from herdsman.sessions.lifecycle import wait_until_stopped
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Integration, Project, Review, Session
from herdsman.store.transaction import Tx
from herdsman.workers import Worker

_IS_REVIEWING = Integration.state == IntegrationState.REVIEWING
_REPORT_SHOWN_LENGTH = 16_000
_ADVICE = "Fix what holds, test, commit and report again. Say which findings you leave, and why."


def awaits_the_hub(tx: Tx, project: Project) -> bool:
    """Whether a review has yet to be started, or to be acted on."""
    under_way = select(Review.request_id).join(Review.reviewer).where(Session.lifecycle != Lifecycle.ENDED)
    waiting = (Assignment.project_id == project.id, _IS_REVIEWING, Integration.id.not_in(under_way))
    return bool(tx.scalar(select(Integration.id).join(Assignment).where(*waiting).limit(1)))


async def _step(services: Services, request_id: str) -> None:
    store = services.store
    request = await store.run(Tx.get_one, Integration, request_id)
    if request.state is IntegrationState.REVIEWING and not await store.run(review_of, request_id):
        try:
            await start_reviewer(services, request)
        except HerdsmanError as error:
            await store.run(_end, request_id, blocked(request, f"Its review could not start. {error.message}"))
    reviewer = None
    if review := await store.run(review_of, request_id):
        reviewer = await store.until(Topic.SESSION, review.reviewer_id, lambda tx: _if_ended(tx, review.reviewer_id))
        heads = await current_heads(services, request.assignment.project, [request.assignment])
        await store.run(_act_on, reviewer.id, heads.get(request.assignment.branch))
        await wait_until_stopped(store, reviewer)
    await clear_away(services, request, reviewer)
    await store.run(_note_cleared, request_id)


def _if_ended(tx: Tx, session_id: str) -> Session | None:
    session = tx.get_one(Session, session_id)
    return session if session.lifecycle is Lifecycle.ENDED else None


def _act_on(tx: Tx, reviewer_id: str, head: str | None) -> None:
    review = tx.get_one(Review, reviewer_id)
    request, report = tx.get_one(Integration, review.request_id), review.report or "It ended with no report."
    if request.state is not IntegrationState.REVIEWING:
        return
    work, shown = request.assignment, beginning(report, _REPORT_SHOWN_LENGTH)
    tx.record("review.ended", work.project, branch=work.branch, head=request.head, passed=review.passed)
    if review.passed is None:
        conclude(tx, request.id, blocked(request, f"Its reviewer gave no verdict: {shown}"))
        return
    refs = [evidence.keep(tx, f"review of {work.branch}", report.encode(), None)]
    if not review.passed:
        text = f"{work.branch} at {request.head[:10]} did not pass its review.\n{shown}"
        conclude(tx, request.id, Ending(IntegrationOutcome.REVIEW_FAILED, text, advice=_ADVICE, evidence=refs))
        return
    if work.lead and work.lead.lifecycle is not Lifecycle.ENDED:
        text = f"{request.head[:10]} has passed its review, and needs nothing from you. The reviewer said:\n{shown}"
        mailbox.send(tx, work.lead, Kind.NOTE, text, delivery=Delivery.QUIET, evidence=refs)
    if head == request.head:
        ask_or_enqueue(tx, request)
    else:
        conclude(tx, request.id, moved_meanwhile(request))


def _end(tx: Tx, request_id: str, end: Ending) -> None:
    if tx.get_one(Integration, request_id).state is IntegrationState.REVIEWING:
        conclude(tx, request_id, end)


def _note_cleared(tx: Tx, request_id: str) -> None:
    if review := review_of(tx, request_id):
        review.cleared = True


def _unfinished(tx: Tx) -> Iterable[str]:
    uncleared = tx.scalars(select(Review.request_id).where(~Review.cleared)).all()
    return [*tx.scalars(select(Integration.id).where(_IS_REVIEWING)), *uncleared]


REVIEW_WORKER = Worker("request", (Topic.REVIEW,), _unfinished, _step)
