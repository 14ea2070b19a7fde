"""What waits for the person: requests, unanswered questions, and merges or work that cannot go on.

Runs the person's `notify` command when something new waits for them.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import aliased

from herdsman.adapters.process.child import Context, Finished, run_shell
from herdsman.core import approvals
from herdsman.core.services import Services
from herdsman.core.sessions import questions
from herdsman.core.sessions.hierarchy import owner_of
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.workers import Worker
from herdsman.model.api.commands import AttentionItem
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import AssignmentState, IntegrationOutcome, PauseCause
from herdsman.model.text import escape_terminal, one_line, truncate
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Approval, Assignment, Integration, Notice, PullRequest, Session
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 2000
_UNFOLLOWED = (
    select(PullRequest)
    .join(Integration)
    .join(Assignment)
    .where(PullRequest.trouble.is_not(None), Assignment.state != AssignmentState.RETIRED)
)


def needing_attention(tx: Tx) -> list[AttentionItem]:
    asking = unended_sessions(tx, Session.nudges > 0)
    halted = unended_sessions(tx, Session.pause_cause.in_([PauseCause.FAILED, PauseCause.BUDGET]))
    return [
        *map(_request, approvals.pending(tx)),
        *(_question(tx, agent) for agent in asking if questions.is_overlooked(agent)),
        *(_blocked(tx, request) for request in _blocked_merges(tx)),
        *(_unfollowed(tx, pull) for pull in tx.scalars(_UNFOLLOWED)),
        *map(_halt, halted),
    ]


def _request(approval: Approval) -> AttentionItem:
    advice = f"`herdsman approve {approval.id}` or `herdsman deny {approval.id}`"
    concern = _about(approval.session, approval.id, approval.kind, approval.summary, advice)
    branch = approval.assignment.branch if approval.assignment else concern["branch"]
    return {**concern, "is_request": True, "branch": branch}


def _question(tx: Tx, agent: Session) -> AttentionItem:
    owner, question = owner_of(tx, agent), questions.question_of(tx, agent)
    assert question
    summary = f"{owner.name} has not answered its Agent {agent.label}: {truncate(question.text, _QUOTED_LENGTH)}"
    return _about(owner, question.id, "question", summary, f"`herdsman say {owner.id} TEXT`")


def _blocked_merges(tx: Tx) -> Sequence[Integration]:
    """Those that have been neither asked for again nor done by hand."""
    later = aliased(Integration)
    superseded = exists().where(later.assignment_id == Integration.assignment_id, later.id > Integration.id)
    unmerged = (Assignment.state != AssignmentState.RETIRED, ~Assignment.merged, ~superseded)
    blocked = select(Integration).join(Assignment).where(Integration.outcome == IntegrationOutcome.BLOCKED, *unmerged)
    return tx.scalars(blocked.order_by(Integration.id)).all()


def _blocked(tx: Tx, request: Integration) -> AttentionItem:
    lead, summary = tx.get_one(Session, request.assignment.lead_id), truncate(request.ending, _QUOTED_LENGTH)
    advice = "`herdsman chat` to have the Manager ask again, once that is cured"
    return _about(lead, request.id, IntegrationOutcome.BLOCKED, summary, advice)


def _unfollowed(tx: Tx, pull: PullRequest) -> AttentionItem:
    lead, summary = (
        tx.get_one(Session, pull.request.assignment.lead_id),
        f"{pull.url} cannot be followed. {pull.trouble}",
    )
    return _about(lead, pull.id, "unfollowed", summary, "`gh auth status`. The hub goes on trying, and misses nothing")


def _halt(session: Session) -> AttentionItem:
    occurrence, summary = f"{session.id}/{session.generation}", f"{session.name} is paused. {session.pause_reason}"
    advice = f"`herdsman resume {session.id}`, once that is cured"
    return _about(session, occurrence, str(session.pause_cause), summary, advice)


def _about(session: Session, occurrence: str, kind: str, summary: str, advice: str) -> AttentionItem:
    return {
        "id": occurrence,
        "kind": kind,
        "is_request": False,
        "session": session.id,
        "project": str(session.project.root) if session.project else None,
        "branch": session.branch,
        "summary": summary,
        "advice": advice,
    }


_PATIENCE_SECONDS = 30
_SUMMARY_LENGTH = 500
_MOST_LINES = 20


async def _step(services: Services, _: str) -> None:
    """One run tells of all that is new in a project. One that fails is reported, and not tried again."""
    by_project = defaultdict(list)
    for concern in await services.store.run(_untold):
        by_project[concern["project"]].append(concern)
    for news in by_project.values():
        session = await services.store.run(Tx.get_one, Session, news[0]["session"])
        if command := (await services.config.last_valid(session.project)).notify:
            await _run(services, command, session, _text(news))
            await services.store.run(Tx.add_all, [Notice(concern=concern["id"]) for concern in news])


async def _run(services: Services, command: str, session: Session, text: str) -> None:
    context = Context({**services.environments.of(session), "HERDSMAN_TEXT": text}, services.address.mark("notify"))
    try:
        finished = await run_shell(command, services.home.path, context, _PATIENCE_SECONDS, given=f"{text}\n")
    except HerdsmanError as error:
        finished = Finished(error.message, "could not start")
    if finished.failure:
        reason = f"The `notify` command {finished.summary}"
        await services.store.run(Tx.record, session.project, {"type": "notify.failed", "reason": reason})


def _untold(tx: Tx) -> list[AttentionItem]:
    waiting = {concern["id"]: concern for concern in needing_attention(tx)}
    tx.execute(delete(Notice).where(Notice.concern.not_in(waiting)))
    told = set(tx.scalars(select(Notice.concern)))
    return [concern for concern in waiting.values() if concern["id"] not in told]


def _text(news: list[AttentionItem]) -> str:
    """It starts with the hub's own words, so that no program takes it for an option."""
    lines = [f"Waiting for you{f' in {project}' if (project := news[0]['project']) else ''}:"]
    for concern in news[:_MOST_LINES]:
        summary = one_line(concern["summary"], _SUMMARY_LENGTH)
        lines.append(f"{concern['id']}: {summary}" if concern["is_request"] else summary)
    if len(news) > _MOST_LINES:
        lines.append(f"And {len(news) - _MOST_LINES} more.")
    return escape_terminal("\n".join(lines))


NOTIFY_WORKER = Worker("scope", (Topic.CONCERN,), lambda _: [EVERYONE], _step)
