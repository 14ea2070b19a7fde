"""Which environment variables may travel from one process to another, and which may be stored."""

from collections.abc import Mapping

HOME = "HERDSMAN_HOME"
TOKEN = "HERDSMAN_TOKEN"
URL = "HERDSMAN_URL"
# Set on every process that the hub starts. It is inherited, so it finds a whole tree even after a crash.
MARK = "HERDSMAN_MARK"
# Names the variables that were set for one harness, so that a hub which is started from inside it does not keep them.
_ADDED = "HERDSMAN_ADDED"

# What `git rev-parse --local-env-vars` names. Inside a hook they point every Git command at that repository.
_GIT_LOCAL = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
# What agent programs set for the commands that they run. One that finds these takes itself for a part of that session.
_INSIDE_AN_AGENT = {
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "OPENCODE",
    "OPENCODE_CLIENT",
    "OPENCODE_PID",
    "PI_CODING_AGENT",
    "PI_SESSION_FILE",
    "PI_SESSION_ID",
}
_OF_ONE_SESSION = {TOKEN, URL, MARK, _ADDED, "HERDSMAN_MODEL", "HERDSMAN_SESSION", "PWD", "OLDPWD"}
_NOT_INHERITED = _GIT_LOCAL | _INSIDE_AN_AGENT | _OF_ONE_SESSION
_HARMLESS = {"PATH", "LANG", "LANGUAGE", "TZ", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"}


def inheritable(environment: Mapping[str, str]) -> dict[str, str]:
    """Leave out what ties a process to the repository or the session that it was started from."""
    left_out = _NOT_INHERITED.union(environment.get(_ADDED, "").split())
    return {name: value for name, value in environment.items() if name not in left_out}


def with_added(environment: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """An environment with one harness's variables added, and listed, so that `inheritable` can take them out."""
    names = (name for name in added if name not in {*_HARMLESS, "HOME", HOME})
    return {**environment, **added, _ADDED: " ".join(names)}


def harmless(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that cannot be secrets, and so may be stored."""
    return {name: value for name, value in environment.items() if name in _HARMLESS or name.startswith("LC_")}
