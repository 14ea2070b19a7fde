"""Says what waits for the person and whether a project is quiet, and runs `notify` when something new waits.

`run`, `status`, `top`, `chat` and `notify` all read `needing_attention`, so they cannot disagree.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import aliased

from herdsman.adapters.process.child import Context, Finished, run_shell
from herdsman.core import approvals
from herdsman.core.integration.batch import queued_in
from herdsman.core.integration.review import has_pending_review_step
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions import questions
from herdsman.core.sessions.hierarchy import is_below, owner_of
from herdsman.core.sessions.queries import unended_sessions
from herdsman.core.sessions.status import BlockedOn, blocked_on
from herdsman.core.work.lead_slots import takes_new_work
from herdsman.core.work.queries import live_assignments
from herdsman.core.workers import Worker
from herdsman.model.api.commands import AttentionItem
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import AssignmentState, IntegrationOutcome, Lifecycle, PauseCause, WorktreeState
from herdsman.model.text import escape_terminal, one_line, truncate
from herdsman.settings.schema import Limits
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import (
    Approval,
    Assignment,
    Holdup,
    Integration,
    NotifiedItem,
    Project,
    PullRequest,
    Session,
)
from herdsman.store.transaction import Tx

_QUOTED_LENGTH = 2000
_NOTIFY_TIMEOUT_SECONDS = 30
_NOTIFY_SUMMARY_LENGTH = 500
_NOTIFY_MOST_LINES = 20
_UNFOLLOWED = (
    select(PullRequest)
    .join(Integration)
    .join(Assignment)
    .where(PullRequest.trouble.is_not(None), Assignment.state != AssignmentState.RETIRED)
)


class Attention(NamedTuple):
    """`items` is all that waits for the person. The other two give the rows behind its requests and questions."""

    items: list[AttentionItem]
    requests: list[Approval]
    unanswered: list[Session]  # the Agents that asked


def needing_attention(tx: Tx, project: Project | None = None) -> Attention:
    """List what waits for the person in a project, or in the whole hub.

    That is requests for approval, questions that no owner answers, blocked merges, pull requests that cannot be
    followed, sessions that a failure or a budget has paused, and work whose worker keeps failing.
    """

    def in_scope(its_project: Project | None) -> bool:
        return not project or its_project is project

    requests = [each for each in approvals.pending(tx) if in_scope(_project_of(each))]
    asking = unended_sessions(tx, Session.nudges > 0)
    unanswered = [agent for agent in asking if questions.is_overlooked(agent) and in_scope(agent.project)]
    paused = unended_sessions(tx, Session.pause_cause.in_([PauseCause.FAILED, PauseCause.BUDGET]))
    items = [
        *map(_request_item, requests),
        *(_question_item(tx, agent) for agent in unanswered),
        *(_blocked_item(tx, each) for each in _blocked_merges(tx) if in_scope(each.assignment.project)),
        *(_unfollowed_item(tx, each) for each in tx.scalars(_UNFOLLOWED) if in_scope(each.request.assignment.project)),
        *(_paused_item(session) for session in paused if in_scope(session.project)),
        *(_holdup_item(holdup, session) for holdup, session in _holdups(tx) if in_scope(session.project)),
    ]
    return Attention(items, requests, unanswered)


def team_of(tx: Tx, manager: Session) -> list[Session]:
    """Return a Manager, and then its project's assigned Leads, their Agents and the reviewers."""
    leads = [work.lead for work in live_assignments(tx, Assignment.project_id == manager.project_id) if work.lead]
    of_the_hub = unended_sessions(tx, Session.project_id == manager.project_id, Session.purpose.is_not(None))
    return [manager, *leads, *unended_sessions(tx, is_below(*leads)), *of_the_hub]


def is_quiet(tx: Tx, project: Project, team: Sequence[Session], limits: Limits) -> bool:
    """Whether nothing more will happen in a project unless the person acts."""
    work = live_assignments(tx, Assignment.project_id == project.id)
    with_work = (each for each in team if each.lifecycle is Lifecycle.LIVE and mailbox.has_work(tx, each))
    awaited = {blocked_on(tx, session) for session in with_work}
    ready = any(each.state is AssignmentState.WAITING and not each.dependencies for each in work)
    needs_slot = BlockedOn.SLOT in awaited or (ready and takes_new_work(tx, project, limits))
    return not (
        awaited - {BlockedOn.PERMISSION, BlockedOn.SLOT}
        or (needs_slot and BlockedOn.PERMISSION not in awaited)  # a session that waits for the person frees no slot
        or any(each.worktree and each.worktree.state is WorktreeState.REMOVING for each in work)
        or tx.scalar(queued_in(project.id).limit(1))
        or has_pending_review_step(tx, project)
    )


def _project_of(approval: Approval) -> Project | None:
    """Return the project of the work that a request is about, since the session that asked may have left it."""
    return (approval.assignment or approval.session).project


def _request_item(approval: Approval) -> AttentionItem:
    advice = f"`herdsman approve {approval.id}` or `herdsman deny {approval.id}`"
    item = _item(approval.session, approval.id, approval.kind, approval.summary, advice)
    if work := approval.assignment:
        item["project"], item["branch"] = str(work.project.root), work.branch
    return {**item, "is_request": True}


def _question_item(tx: Tx, agent: Session) -> AttentionItem:
    owner, question = owner_of(tx, agent), questions.question_of(tx, agent)
    assert question
    summary = f"{owner.name} has not answered its Agent {agent.label}: {truncate(question.text, _QUOTED_LENGTH)}"
    return _item(owner, question.id, "question", summary, f"`herdsman say {owner.id} TEXT`")


def _blocked_merges(tx: Tx) -> Sequence[Integration]:
    """Return the blocked merges that have been neither asked for again nor done by hand."""
    later = aliased(Integration)
    superseded = exists().where(later.assignment_id == Integration.assignment_id, later.id > Integration.id)
    unmerged = (Assignment.state != AssignmentState.RETIRED, ~Assignment.merged, ~superseded)
    blocked = select(Integration).join(Assignment).where(Integration.outcome == IntegrationOutcome.BLOCKED, *unmerged)
    return tx.scalars(blocked.order_by(Integration.id)).all()


def _blocked_item(tx: Tx, request: Integration) -> AttentionItem:
    lead, summary = tx.get_one(Session, request.assignment.lead_id), truncate(request.ending, _QUOTED_LENGTH)
    advice = "`herdsman chat` to have the Manager ask again, once that is cured"
    return _item(lead, request.id, IntegrationOutcome.BLOCKED, summary, advice)


def _unfollowed_item(tx: Tx, pull: PullRequest) -> AttentionItem:
    lead = tx.get_one(Session, pull.request.assignment.lead_id)
    summary = f"{pull.url} cannot be followed. {pull.trouble}"
    return _item(lead, pull.id, "unfollowed", summary, "`gh auth status`. The hub goes on trying, and misses nothing")


def _paused_item(session: Session) -> AttentionItem:
    occurrence, summary = f"{session.id}/{session.generation}", f"{session.name} is paused. {session.pause_reason}"
    advice = f"`herdsman resume {session.id}`, once that is cured"
    return _item(session, occurrence, str(session.pause_cause), summary, advice)


def _holdups(tx: Tx) -> Iterable[tuple[Holdup, Session]]:
    """Return one holdup for each cause in a project, with a session that it concerns."""
    found: dict[tuple[str | None, str], tuple[Holdup, Session]] = {}
    for holdup in tx.scalars(select(Holdup).order_by(Holdup.created)):
        if session := _session_behind(tx, holdup.key):
            found.setdefault((session.project_id, holdup.reason), (holdup, session))
    return found.values()


def _session_behind(tx: Tx, key: str) -> Session | None:
    """Return the session with this ID, or the one that asked for this merge, this work or this project's last."""
    if request := tx.get(Integration, key):
        return tx.get(Session, request.requester_id)
    work = select(Assignment.delegator_id).where((Assignment.id == key) | (Assignment.project_id == key))
    return tx.get(Session, tx.scalar(work.order_by(Assignment.id.desc()).limit(1)) or key)


def _holdup_item(holdup: Holdup, session: Session) -> AttentionItem:
    advice = "`herdsman status` once that is cured. The hub goes on trying, and loses nothing"
    cause = f"{session.project_id}/{zlib.crc32(holdup.reason.encode()):x}"  # the same whichever step shows it
    return _item(session, cause, "held_up", f"Work is held up. {holdup.reason}", advice)


def _item(session: Session, occurrence: str, kind: str, summary: str, advice: str) -> AttentionItem:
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


async def _notify(services: Services, _: str) -> None:
    """Run `notify` once for each project with new items. A failure becomes an event, and is not tried again."""
    by_project = defaultdict(list)
    for item in await services.store.run(_not_yet_notified):
        by_project[item["project"]].append(item)
    for items in by_project.values():
        session = await services.store.run(Tx.get_one, Session, items[0]["session"])
        if command := (await services.config.last_valid(session.project)).notify:
            await _run_notify_command(services, command, session, _notification_text(items))
            await services.store.run(Tx.add_all, [NotifiedItem(item_id=item["id"]) for item in items])


async def _run_notify_command(services: Services, command: str, session: Session, text: str) -> None:
    context = Context({**services.environments.of(session), "HERDSMAN_TEXT": text}, services.address.mark("notify"))
    try:
        finished = await run_shell(command, services.home.path, context, _NOTIFY_TIMEOUT_SECONDS, given=f"{text}\n")
    except HerdsmanError as error:
        finished = Finished(error.message, "could not start")
    if finished.failure:
        reason = f"The `notify` command {finished.summary}"
        await services.store.run(Tx.record, session.project, {"type": "notify.failed", "reason": reason})


def _not_yet_notified(tx: Tx) -> list[AttentionItem]:
    waiting = {item["id"]: item for item in needing_attention(tx).items}
    tx.execute(delete(NotifiedItem).where(NotifiedItem.item_id.not_in(waiting)))
    told = set(tx.scalars(select(NotifiedItem.item_id)))
    return [item for item in waiting.values() if item["id"] not in told]


def _notification_text(items: list[AttentionItem]) -> str:
    """Word a notification. It starts with the hub's own words, so that no program takes it for an option."""
    lines = [f"Waiting for you{f' in {project}' if (project := items[0]['project']) else ''}:"]
    for item in items[:_NOTIFY_MOST_LINES]:
        summary = one_line(item["summary"], _NOTIFY_SUMMARY_LENGTH)
        lines.append(f"{item['id']}: {summary}" if item["is_request"] else summary)
    if len(items) > _NOTIFY_MOST_LINES:
        lines.append(f"And {len(items) - _NOTIFY_MOST_LINES} more.")
    return escape_terminal("\n".join(lines))


NOTIFY_WORKER = Worker("notify", "scope", (Topic.ATTENTION,), lambda _: [EVERYONE], _notify)
