"""Puts a merge to the policy, once for each proof that it may turn out to have."""

from herdsman.core.integration.requests import Change, Ruling
from herdsman.hub.call import PolicyDenialError, ToolContext
from herdsman.policy.requests import Merging, unasked
from herdsman.store.tables import Assignment

_ACTION = "integrate_branch"


def judge_merge(call: ToolContext, work: Assignment, change: Change, what: str) -> dict[str, Ruling]:
    """Return the ruling for each proof. Raise if the merge is denied whatever that is, and name it as `what`."""
    verdicts = {context.proof: call.verdict_for(_ACTION, work, context) for context in change.contexts}
    is_by_hand = work.is_goal_branch and change.contexts[0].mode == "off"  # it is checked, and then only waits
    if not (is_by_hand or any(verdict.allowed for verdict in verdicts.values())):
        raise PolicyDenialError(what, next(iter(verdicts.values())))

    def rule_on(context: Merging) -> Ruling:
        verdict, alone = verdicts[context.proof], call.verdict_for(unasked(_ACTION), work, context)
        return {
            "denial": None if verdict.allowed or is_by_hand else verdict.reason,
            "asks": not (alone.allowed or work.joins_goal),
            "reasons": [] if alone.allowed else [rule.reason for rule in alone.rules if rule.reason],
        }

    return {context.proof: rule_on(context) for context in change.contexts}
