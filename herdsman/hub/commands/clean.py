"""`clean`: removes the worktrees of merged work, by the same steps as any removal."""

from sqlalchemy import select

from herdsman.core import approvals
from herdsman.core.messaging import mailbox
from herdsman.core.services import Services
from herdsman.core.sessions.hierarchy import agents_of
from herdsman.core.sessions.lifecycle import check_not_in_terminal
from herdsman.core.work.queries import live_assignments, require_under_way, worktree_of
from herdsman.core.work.removal import begin_removal, check_removable, describe_removal, wait_for_removal
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.core.work.status import refresh_heads
from herdsman.hub.arguments import InFolder
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.projects import locate_scope
from herdsman.hub.declare import command
from herdsman.model.api import commands as api
from herdsman.model.api.commands import Cleaned, CleaningPlan, KeptWorktree
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.states import ApprovalState, Lifecycle
from herdsman.model.validation import StrictModel
from herdsman.store.tables import Assignment, Project
from herdsman.store.transaction import Tx


class RemovalOffer(StrictModel):
    """Validates an `api.RemovalOffer` that comes back. A new commit or ignored file since then keeps the worktree."""

    id: str
    branch: str
    head: str | None
    ignored: list[str]
    teardown: str | None
    summary: str


class Clean(StrictModel):
    offers: list[RemovalOffer]


@command(action="approve")
async def review_cleaning(call: CommandContext, arguments: InFolder) -> CleaningPlan:
    """List the worktrees that `clean` can remove, and say why the rest of the merged work stays."""
    services = call.services
    location = await locate_scope(call.folder)
    query = select(Project).where(Project.git_dir == location.git_dir) if location else select(Project)
    offers: list[api.RemovalOffer] = []
    kept: list[KeptWorktree] = []
    for project in await services.store.run(lambda tx: tx.scalars(query).all()):
        await refresh_heads(services, project)
        merged = (Assignment.project_id == project.id, Assignment.merged | Assignment.dropped.is_not(None))
        for work in await services.store.run(live_assignments, *merged):
            try:
                offers.append(await _offer(services, work))
            except HerdsmanError as error:
                if error.code is not Code.RETIRED:  # retired work has no worktree left to keep
                    kept.append({"branch": work.branch, "reason": error.message})
    return {"offers": offers, "kept": kept}


@command(action="approve")
async def clean(call: CommandContext, arguments: Clean) -> Cleaned:
    """Remove the worktrees that `review_cleaning` offered, unless they have changed since."""
    removed: list[str] = []
    kept: list[KeptWorktree] = []
    for offer in arguments.offers:
        try:
            await call.services.store.run(_begin, offer)
            await wait_for_removal(call.services, offer.id)
            removed.append(offer.branch)
        except HerdsmanError as error:
            call.services.check_not_stopping()
            kept.append({"branch": offer.branch, "reason": error.message})
    return {"removed": removed, "kept": kept}


async def _offer(services: Services, work: Assignment) -> api.RemovalOffer:
    await services.store.run(_finished_work, work.id)
    entry = await worktree_or_retire(services, work)
    work = await services.store.run(Tx.get_one, Assignment, work.id)  # its worktree may just have moved
    ignored = await check_removable(services, work, entry)
    if entry.head != work.head:
        advice = f"Check {work.branch} out in {entry.path}, then try again."
        raise HerdsmanError(Code.UNSAFE, f"Its worktree is not at the commit that was merged. {advice}")
    teardown = (await services.config.current(work.project)).worktrees.teardown
    summary = describe_removal(work, ignored, teardown)
    return {
        "id": work.id,
        "branch": work.branch,
        "head": entry.head,
        "ignored": ignored,
        "teardown": teardown,
        "summary": summary,
    }


def _finished_work(tx: Tx, assignment_id: str) -> Assignment:
    """Return an assignment, or raise if its Lead is still at work or has work unread."""
    if not (work := tx.get(Assignment, assignment_id)):
        raise HerdsmanError(Code.NOT_FOUND, "There is no such work. Run `herdsman clean` again.")
    check_not_in_terminal(lead := require_under_way(work))
    if lead.lifecycle is Lifecycle.LIVE and (mailbox.has_work(tx, lead) or agents_of(tx, lead)):
        raise HerdsmanError(Code.BUSY, f"Its Lead is at work. Wait for that, or run `herdsman stop {lead.id}`.")
    if not work.dropped and any(message.gives_work for message in mailbox.undelivered(tx, lead)):
        raise HerdsmanError(Code.BUSY, f"Its Lead is paused, with work unread. Run `herdsman resume {lead.id}`.")
    return work


def _begin(tx: Tx, offer: RemovalOffer) -> None:
    work = _finished_work(tx, offer.id)
    for request in approvals.pending_removals(tx, work):
        approvals.close(tx, request, ApprovalState.APPROVED)
    worktree_of(work).needs_teardown = bool(offer.teardown)
    tx.record(work.project, {"type": "work.cleaned", "branch": work.branch})
    begin_removal(tx, work, offer.head, offer.ignored)
