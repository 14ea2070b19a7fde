"""The Manager's part. Each message calls for some tool calls, and it makes the first that it has not made yet."""

from collections.abc import Iterator

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.cli.demo.scenario import SALES_TAX, TARGET, TASKS, TAX_RATE_ANSWER
from herdsman.model.errors import join_names


def play_manager(history: History) -> Reply:
    if call := history.first_undone(_duties(history)):
        return Reply(tool_calls=[call])
    return Reply(_remark(history.this_turn()))


def _duties(history: History) -> Iterator[ToolCall]:
    merged = history.branches_with("merged")
    for message in history.heard:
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
    if len(merged) == len(TASKS):  # not sooner, or the questions to the person would cut into the story
        yield from (ToolCall("remove_worktree", {"branch": branch}) for branch in merged)


def _remark(turn: History) -> str:
    if queued := [call.arguments["branch"] for call in turn.calls if call.name == "integrate_branch"]:
        return f"I reviewed and queued {join_names(queued)}."
    if failed := turn.branches_with("conflict", "check_failed"):  # silence on these counts as a failed turn
        return f"I wait for a fix of {join_names(failed)}."
    return ""
