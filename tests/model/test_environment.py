import pytest

from herdsman.model.environment import bypassing_proxy_for_hub, inheritable, with_added

SHELL = {"PATH": "/bin", "SSH_AUTH_SOCK": "/agent", "HTTPS_PROXY": "proxy", "CLAUDE_CODE_USE_BEDROCK": "1"}


def test_nothing_ties_a_session_to_the_hook_or_the_agent_that_its_command_ran_in():
    ties = (
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "CLAUDECODE",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CODEX_THREAD_ID",
        "HERDSMAN_TOKEN",
    )
    assert inheritable(SHELL | dict.fromkeys(ties, "x")) == SHELL


def test_a_hub_started_from_inside_a_harness_keeps_none_of_that_harnesss_settings():
    inside = with_added(SHELL, {"CODEX_CONFIG": "{}", "OPENAI_API_KEY": "dummy", "PATH": "/own"})
    assert inheritable(inside) == SHELL | {"PATH": "/own"}


@pytest.mark.parametrize("proxy", ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "ALL_PROXY", "all_proxy"])
@pytest.mark.parametrize(
    ("theirs", "lower", "upper"),
    [
        ({}, "127.0.0.1", "127.0.0.1"),
        ({"NO_PROXY": ".corp", "no_proxy": ""}, ".corp,127.0.0.1", ".corp,127.0.0.1"),
        ({"no_proxy": "localhost"}, "localhost,127.0.0.1", "localhost,127.0.0.1"),
        ({"no_proxy": "a", "NO_PROXY": "127.0.0.1,b"}, "a,127.0.0.1", "127.0.0.1,b"),
        ({"no_proxy": "127.0.0.10"}, "127.0.0.10,127.0.0.1", "127.0.0.10,127.0.0.1"),
        ({"NO_PROXY": "*"}, "*", "*"),
    ],
)
def test_the_hub_is_added_to_the_persons_exceptions_from_a_proxy(proxy, theirs, lower, upper):
    expected = {proxy: "proxy", "no_proxy": lower, "NO_PROXY": upper}
    assert bypassing_proxy_for_hub({proxy: "proxy", **theirs}) == bypassing_proxy_for_hub(expected) == expected


def test_without_a_proxy_there_are_no_exceptions():
    assert bypassing_proxy_for_hub({"HTTP_PROXY": ""}) == {"HTTP_PROXY": ""}
