"""Which environment variables may travel from one process to another, and which may be stored."""

from collections.abc import Mapping

TOKEN = "HERDSMAN_TOKEN"
# Set on every process that the hub starts. It is inherited, so it finds a whole tree even after a crash.
MARK = "HERDSMAN_MARK"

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
_OF_ONE_SESSION = {TOKEN, MARK, "HERDSMAN_MODEL", "HERDSMAN_SESSION", "HERDSMAN_URL", "CLAUDECODE", "PWD", "OLDPWD"}
_NOT_INHERITED = _GIT_LOCAL | _OF_ONE_SESSION
_HARMLESS = {"PATH", "LANG", "LANGUAGE", "TZ", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"}


def inheritable(environment: Mapping[str, str]) -> dict[str, str]:
    """Leave out what ties a process to the repository or the session that it was started from."""
    return {name: value for name, value in environment.items() if name not in _NOT_INHERITED}


def harmless(environment: Mapping[str, str]) -> dict[str, str]:
    """The part that cannot be a secret."""
    return {name: value for name, value in environment.items() if name in _HARMLESS or name.startswith("LC_")}
