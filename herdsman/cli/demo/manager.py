"""Scripts the Manager: delegate the tasks, answer a question, review and merge each branch, then clean up."""

from collections.abc import Iterator

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.cli.demo.scenario import SALES_TAX, TARGET, TASKS, TAX_RATE_ANSWER
from herdsman.model.errors import join_names


def play_manager(history: History) -> Reply:
    if call := history.first_not_made(_planned_calls(history)):
        return Reply(tool_calls=[call])
    return Reply(_report(history.this_turn()))


def _planned_calls(history: History) -> Iterator[ToolCall]:
    """Yield every tool call that the messages so far require, including those already made.

    The sales-tax branch merges first, since the scenario's conflict and failed check depend on that.
    """
    merged = history.branches_with("merged")
    for message in history.received:
        match message:
            case {"kind": "operator"}:
                yield from (ToolCall("delegate_work", {"branch": task.branch, "task": task.text}) for task in TASKS)
            case {"kind": "message", "session": lead, "text": SALES_TAX.question}:
                yield ToolCall("message_staff", {"session": lead, "message": TAX_RATE_ANSWER})
            case {"kind": "result", "outcome": "done", "branch": branch, "head": head}:
                yield (review := ToolCall("shell", {"command": f"git diff {TARGET}...{head}"}))
                has_tests = "+++ b/test_" in history.result_of(review)
                if has_tests and (branch == SALES_TAX.branch or SALES_TAX.branch in merged):
                    yield ToolCall("integrate_branch", {"branch": branch, "expected_head": head})
    if len(merged) == len(TASKS):  # last, so that the approval prompts do not interrupt the merges
        yield from (ToolCall("remove_worktree", {"branch": branch}) for branch in merged)


def _report(turn: History) -> str:
    if queued := [call.arguments["branch"] for call in turn.calls if call.name == "integrate_branch"]:
        return f"I reviewed and queued {join_names(queued)}."
    if failed := turn.branches_with("conflict", "check_failed"):  # an empty reply would count as a failed turn
        return f"I wait for a fix of {join_names(failed)}."
    return ""
