"""Scripts the Manager: delegate one goal and see it through, ask about another, and give up the third."""

import re
from collections.abc import Iterator

from herdsman.cli.demo import scenario
from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.cli.demo.scenario import SALES_TAX, TASKS
from herdsman.model.errors import join_names

_TO_REVIEW = re.compile(r"^To review: (git diff \w+\.\.\.\w+)$", re.MULTILINE)
_END_OF_SCRIPT = "The scripted model has no next step here. A real one would now act on what you said."


def play_manager(history: History) -> Reply:
    if call := history.first_not_made(_planned_calls(history)):
        return Reply(tool_calls=[call])
    return Reply(_report(history.this_turn()))


def _planned_calls(history: History) -> Iterator[ToolCall]:
    """Yield every tool call that the messages so far require, including those already made.

    The sales-tax branch merges first, since the scenario's conflict and failed check depend on that.
    """
    merged = set(history.branches_with("merged"))
    for message in history.received:
        match message:
            case {"kind": "operator", "goal": goal, "text": scenario.GOAL}:
                yield from (
                    ToolCall("delegate_work", {"goal": goal, "branch": task.branch, "task": task.text})
                    for task in TASKS
                )
            case {"kind": "operator", "goal": goal, "text": scenario.UNCLEAR_GOAL}:
                yield ToolCall("ask_person", {"goal": goal, "question": scenario.QUESTION})
            case {"kind": "operator", "goal": goal, "text": scenario.IMPOSSIBLE_GOAL}:
                yield ToolCall("finish_goal", {"goal": goal, "summary": scenario.IMPOSSIBLE_BECAUSE, "stuck": True})
            case {"kind": "operator", "goal": goal} | {"outcome": "denied", "goal": goal}:
                yield ToolCall("finish_goal", {"goal": goal, "summary": _END_OF_SCRIPT, "stuck": True})
            case {"kind": "message", "session": lead, "text": SALES_TAX.question}:
                yield ToolCall("message_staff", {"session": lead, "message": scenario.TAX_RATE_ANSWER})
            case {"outcome": "done", "branch": branch, "head": head, "text": text} if diff := _TO_REVIEW.search(text):
                yield (review := ToolCall("shell", {"command": diff[1]}))
                has_tests = "+++ b/test_" in history.result_of(review)
                if has_tests and (branch == SALES_TAX.branch or SALES_TAX.branch in merged):
                    yield ToolCall("integrate_branch", {"branch": branch, "expected_head": head})
            case {"outcome": "merged", "goal": goal} if merged.issuperset(task.branch for task in TASKS):
                yield ToolCall("finish_goal", {"goal": goal, "summary": scenario.SUMMARY})


def _report(turn: History) -> str:
    if queued := [call.arguments["branch"] for call in turn.calls if call.name == "integrate_branch"]:
        return f"I reviewed and queued {join_names(queued)}."
    if failed := turn.branches_with("conflict", "check_failed"):  # an empty reply would count as a failed turn
        return f"I wait for a fix of {join_names(failed)}."
    return ""
