"""Finds the commits between which a branch's own changes lie, before it is merged and after."""

from dataclasses import dataclass

from sqlalchemy import select

from herdsman.core import goal_state
from herdsman.core.services import Services
from herdsman.core.work.queries import worktree_of
from herdsman.core.work.targets import read_target, target_at
from herdsman.model.states import IntegrationOutcome
from herdsman.store.tables import Assignment, Integration
from herdsman.store.transaction import Tx


@dataclass(frozen=True)
class Span:
    """The changes of `head` since it left `base`, which Git writes as `base...head`."""

    base: str
    head: str
    is_merged: bool = True


async def span_of(services: Services, work: Assignment, head: str) -> Span:
    """What merging a head would bring, or else what its last merge brought. A goal leaves out those before it."""
    repository, goal = services.workspaces.repository(work.project), work.goal if work.is_goal_branch else None
    baseline = await (await read_target(services, work)).baseline_for(repository, head)
    if await repository.contains(baseline, head):
        landed = await landed_spans(services, work, head)
        return Span(landed[0].base if landed else _start_of(work), head)
    is_stacked = await services.store.run(goal_state.unlanded_before, goal) if goal else False
    return Span(_start_of(work) if is_stacked else baseline, head, is_merged=False)


async def landed_spans(services: Services, work: Assignment, head: str) -> list[Span]:
    """What each merge of a branch has brought, newest first. A merge by hand is left out if Git cannot tell."""
    repository, spans = services.workspaces.repository(work.project), []
    for base, its_head in await services.store.run(_checked_merges, work, head if work.merged else None):
        before = await target_at(services, work, base)
        spans.append(Span(await before.baseline_for(repository, its_head), its_head))
    is_by_hand = work.merged and head not in (each.head for each in spans)
    if is_by_hand and (before_it := await _base_of_merge_by_hand(services, work, head, spans)):
        spans.insert(0, Span(before_it, head))
    return spans


def _checked_merges(tx: Tx, work: Assignment, merged_head: str | None) -> list[tuple[str, str]]:
    """The target's head and the branch's, for each request that was merged, or was checked and then merged by hand."""
    has_landed = (Integration.outcome == IntegrationOutcome.MERGED) | (Integration.head == merged_head)
    requests = select(Integration).where(Integration.assignment_id == work.id, has_landed).order_by(Integration.id)
    bases = {each.head: each.base for each in tx.scalars(requests) if each.base}
    return [(base, head) for head, base in reversed(bases.items())]


async def _base_of_merge_by_hand(services: Services, work: Assignment, head: str, earlier: list[Span]) -> str | None:
    repository = services.workspaces.repository(work.project)
    start = earlier[0].head if earlier else _start_of(work)
    if set(await repository.commit_ids(start, head)) <= await repository.committed_to(work.branch):
        return start
    merge = await repository.merge_of(head, (await read_target(services, work)).head)
    return merge and (await repository.parents_of(merge))[0]


def _start_of(work: Assignment) -> str:
    return (work.goal.start if work.goal and work.is_goal_branch else None) or worktree_of(work).start
