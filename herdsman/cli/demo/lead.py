"""Scripts a Lead: commit the task's files, ask for a review, report, and fix the branch if its merge fails."""

import re
import shlex
from collections.abc import Iterator

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.cli.demo.project import CHECK
from herdsman.cli.demo.scenario import NOTE_TASK, REVIEW, TASKS, Commit, Task

_REVIEW = ToolCall("delegate_agent", {"definition": "reviewer", "task": REVIEW})
_TO_MERGE = re.compile(r"Run `git merge ([\w-]+)`")
_PERCENT = re.compile(r"(\d+)%")
_COMMITTED = re.compile(r"^Ran (?P<tests>\d+) tests.*?^\[\S+ \w+\] (?P<subject>[^\n]+)", re.MULTILINE | re.DOTALL)


def play_lead(history: History) -> Reply:
    given = next(message["text"] for message in history.received if message["kind"] == "task")
    if given.startswith(NOTE_TASK):
        return _take_a_note(history, given)
    task = next(task for task in TASKS if task.text == given)
    if call := history.first_not_made(_planned_calls(history, task)):
        return Reply(tool_calls=[call])
    return Reply(_report(history))


def _take_a_note(history: History, task: str) -> Reply:
    path, _, words = task.removeprefix(NOTE_TASK).partition(":\n")
    append = f"printf '%s\\n\\n' {shlex.quote(words)} >> notes/{path}"
    call = ToolCall("shell", {"command": f"mkdir -p notes && {append} && git add . && git commit -m 'Take a note'"})
    return Reply(f"It is written down in notes/{path}.") if history.calls else Reply(tool_calls=[call])


def _planned_calls(history: History, task: Task) -> Iterator[ToolCall]:
    """Yield every tool call that the messages so far require, including those already made."""
    for message in history.received:
        match message:
            case {"kind": "task"} if task.question:
                yield ToolCall("message_supervisor", {"message": task.question})
            case {"kind": "task"}:
                yield from (*_write_and_commit(task.work), _REVIEW)
            case {"kind": "message", "text": answer} if percent := _PERCENT.search(answer):
                yield from (*_write_and_commit(task.work, percent=percent[1]), _REVIEW)
            case {"kind": "integration", "text": text} if task.fix and (target := _TO_MERGE.search(text)):
                yield ToolCall("shell", {"command": f"git merge --no-commit {target[1]}"})
                yield from _write_and_commit(task.fix)


def _write_and_commit(commit: Commit, **placeholders: str) -> Iterator[ToolCall]:
    for name, content in commit.files(**placeholders).items():
        yield ToolCall("write", {"path": name, "content": content})
    yield ToolCall("shell", {"command": f"{CHECK} && git add . && git commit -m {shlex.quote(commit.subject)}"})


def _report(history: History) -> str:
    """Word the reply that ends the Lead's turn, from the output of its last shell command."""
    if history.calls[-1].name == "message_supervisor":
        return "BLOCKED: I wait for the answer."
    output = history.result_of(next(call for call in reversed(history.calls) if call.name == "shell"))
    if not (committed := _COMMITTED.search(output)):
        return f"BLOCKED: {output}"
    if not any(message["kind"] == "result" for message in history.received):
        return "I wait for the review."
    return f"{committed['subject']}. {committed['tests']} tests pass."
