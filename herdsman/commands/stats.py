"""`stats`: where the time and the money went."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import func, select

from herdsman.door.arguments import NoArguments
from herdsman.door.declarations import command
from herdsman.model.answers import Answer
from herdsman.model.clock import now
from herdsman.model.roles import Role
from herdsman.services import Services
from herdsman.store.tables import Assignment, Session, Turn
from herdsman.store.transaction import Tx


class _Spender(NamedTuple):
    lead_id: str  # its own, unless it is an Agent
    role: Role
    turns: int
    seconds: float | None
    tokens: int | None
    usd: float | None
    estimated: bool | None


@command(action="status")
async def stats(services: Services, arguments: NoArguments) -> Answer:
    return await services.store.run(_stats)


def _stats(tx: Tx) -> Answer:
    spenders = _spenders(tx)
    teams = defaultdict(list)
    for spender in spenders:
        teams[spender.lead_id].append(spender)
    works = tx.scalars(select(Assignment).where(Assignment.lead_id.is_not(None)).order_by(Assignment.id))
    by_role = {role: [spender for spender in spenders if spender.role is role] for role in Role}
    return {
        "assignments": [
            {"branch": work.branch, "project": str(work.project.root), "state": work.state, "merged": work.merged}
            | _sum(teams[str(work.lead_id)])
            for work in works
        ],
        "roles": [{"role": role, **_sum(holders)} for role, holders in by_role.items() if holders],
        "total": _sum(spenders),
    }


def _spenders(tx: Tx) -> list[_Spender]:
    in_turns = func.sum(func.max(func.coalesce(Turn.ended, now()) - Turn.created, 0))  # a clock may have been set back
    who = (func.coalesce(Session.lead_id, Session.id), Session.role)
    query = select(*who, func.count(Turn.id), in_turns, Session.tokens, Session.usd, Session.usd_estimated)
    return [_Spender(*row) for row in tx.execute(query.outerjoin(Turn).group_by(Session.id))]


def _sum(spenders: list[_Spender]) -> Answer:
    return {
        "sessions": len(spenders),
        "turns": sum(each.turns for each in spenders),
        "seconds": _known_sum(each.seconds for each in spenders) or 0,
        "tokens": _known_sum(each.tokens for each in spenders),
        "usd": _known_sum(each.usd for each in spenders),
        "estimated": any(each.estimated for each in spenders),
        "unpriced": sum(1 for each in spenders if each.turns and each.usd is None),
    }


def _known_sum(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 6) if known else None
