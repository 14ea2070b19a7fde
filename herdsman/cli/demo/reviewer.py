"""Scripts the Agent that each Lead asks for a review: say whether the last commit comes with a test."""

from herdsman.cli.demo.history import History
from herdsman.cli.demo.model_server import Reply, ToolCall
from herdsman.model.errors import join_names

_LIST_CHANGED_FILES = ToolCall("shell", {"command": "git show --name-only --format= HEAD"})


def play_reviewer(history: History) -> Reply:
    if call := history.first_not_made([_LIST_CHANGED_FILES]):
        return Reply(tool_calls=[call])
    tests = [name for name in history.result_of(_LIST_CHANGED_FILES).split() if name.startswith("test_")]
    return Reply(f"The commit comes with a test: {join_names(tests)}." if tests else "The commit has no test.")
