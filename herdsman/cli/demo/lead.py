"""A Lead's part. Each message calls for some tool calls, and it makes the first that it has not made yet."""

import re
import shlex
from collections.abc import Iterator

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.cli.demo.project import CHECK
from herdsman.cli.demo.scenario import REVIEW, TARGET, TASKS, Commit, Task

_REVIEW = ToolCall("delegate_agent", {"definition": "reviewer", "task": REVIEW})
_PERCENT = re.compile(r"(\d+)%")
_COMMITTED = re.compile(r"^Ran (?P<tests>\d+) tests.*?^\[\S+ \w+\] (?P<subject>[^\n]+)", re.MULTILINE | re.DOTALL)


def play_lead(history: History) -> Reply:
    task = next(task for task in TASKS if task.text == history.heard[0]["text"])
    if call := history.first_undone(_duties(history, task)):
        return Reply(tool_calls=[call])
    return Reply(_report(history))


def _duties(history: History, task: Task) -> Iterator[ToolCall]:
    for message in history.heard:
        match message:
            case {"kind": "task"} if task.question:
                yield ToolCall("message_supervisor", {"message": task.question})
            case {"kind": "task"}:
                yield from (*_make(task.work), _REVIEW)
            case {"kind": "message", "text": answer} if percent := _PERCENT.search(answer):
                yield from (*_make(task.work, percent=percent[1]), _REVIEW)
            case {"kind": "integration"} if task.fix:
                yield ToolCall("shell", {"command": f"git merge --no-commit {TARGET}"})
                yield from _make(task.fix)


def _make(commit: Commit, **blanks: str) -> Iterator[ToolCall]:
    for name, content in commit.files(**blanks).items():
        yield ToolCall("write", {"path": name, "content": content})
    yield ToolCall("shell", {"command": f"{CHECK} && git add . && git commit -m {shlex.quote(commit.subject)}"})


def _report(history: History) -> str:
    if history.calls[-1].name == "message_supervisor":
        return "BLOCKED: I wait for the answer."
    output = history.result_of(next(call for call in reversed(history.calls) if call.name == "shell"))
    if not (committed := _COMMITTED.search(output)):
        return f"BLOCKED: {output}"
    if not any(message["kind"] == "result" for message in history.heard):
        return "I wait for the review."
    return f"{committed['subject']}. {committed['tests']} tests pass."
