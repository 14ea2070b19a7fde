"""`drop` and `revert`: the person gives up work that has not landed, or takes back work that has."""

from herdsman.core.goals import drop as dropping
from herdsman.core.goals.revert import carry_out, describe_revert, landed_since, plan_revert
from herdsman.hub.arguments import InFolder, Word
from herdsman.hub.call import CommandContext
from herdsman.hub.commands.resolve import goal_or_work_named
from herdsman.hub.declare import command
from herdsman.model.api.commands import Confirmation, Dropped, Reverted
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.states import IntegrationOutcome
from herdsman.model.text import tail
from herdsman.store.tables import Integration
from herdsman.store.transaction import Tx

_OUTPUT_LENGTH = 3000


class OnGoalOrBranch(InFolder):
    name: Word


class Confirmed(OnGoalOrBranch):
    confirmed: str | None = None  # the summary that the person said yes to


class Drop(Confirmed):
    reason: str | None = None


@command(action="drop")
async def review_drop(call: CommandContext, arguments: OnGoalOrBranch) -> Confirmation:
    """Say what `drop` would do."""
    return {"summary": await dropping.describe_drop(call.services, await goal_or_work_named(call, arguments.name))}


@command()
async def drop(call: CommandContext, arguments: Drop) -> Dropped:
    """Give up a goal or a branch. Its uncommitted files are saved in commits, and its worktrees go."""
    reason = (arguments.reason or "").strip() or "The person gave no reason."
    subject = await goal_or_work_named(call, arguments.name)
    if arguments.confirmed:
        _check_unchanged(arguments.confirmed, await dropping.describe_drop(call.services, subject))
    return await dropping.drop(call.services, subject, reason)


@command(action="revert")
async def review_revert(call: CommandContext, arguments: OnGoalOrBranch) -> Confirmation:
    """Say what `revert` would do, or why it cannot."""
    plan = await plan_revert(call.services, await goal_or_work_named(call, arguments.name))
    return {"summary": await call.services.store.run(describe_revert, plan)}


@command()
async def revert(call: CommandContext, arguments: Confirmed) -> Reverted:
    """Take a goal or a branch out of its target by a new commit, through the check. Return once that has ended."""
    plan = await plan_revert(call.services, await goal_or_work_named(call, arguments.name))
    if arguments.confirmed:
        _check_unchanged(arguments.confirmed, await call.services.store.run(describe_revert, plan))
    request_id = (await carry_out(call.services, plan)).id

    def tell(tx: Tx) -> Reverted:
        request = tx.get_one(Integration, request_id)
        assert request.outcome
        has_failed = request.outcome not in (IntegrationOutcome.MERGED, IntegrationOutcome.OPENED)
        return {
            "outcome": request.outcome,
            "name": plan.name,
            "target": plan.target,
            "commit": request.candidate if request.outcome is IntegrationOutcome.MERGED else None,
            "pull_request": request.assignment.pull_request,
            "ending": request.ending,
            "output": tail(request.output, _OUTPUT_LENGTH) if has_failed else "",
            "later": landed_since(tx, plan),
        }

    return await call.services.store.run(tell)


def _check_unchanged(confirmed: str, summary: str) -> None:
    if confirmed != summary:
        message = f"Nothing was done, since it would now do something else. Try again if this is right:\n{summary}"
        raise HerdsmanError(Code.STALE, message)
