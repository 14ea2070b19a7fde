from herdsman.model.environment import inheritable, with_added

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
