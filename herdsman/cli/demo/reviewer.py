"""The part of the Agent that each Lead asks for a second opinion."""

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.model.errors import join_names

_LOOK = ToolCall("shell", {"command": "git show --name-only --format= HEAD"})


def play_reviewer(history: History) -> Reply:
    if call := history.first_undone([_LOOK]):
        return Reply(tool_calls=[call])
    tests = [name for name in history.result_of(_LOOK).split() if name.startswith("test_")]
    return Reply(f"The commit comes with a test: {join_names(tests)}." if tests else "The commit has no test.")
