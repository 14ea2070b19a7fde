"""Works out which repository on GitHub a Git remote points at."""

import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Self

import anyio

from herdsman.adapters.git.remote import Remote
from herdsman.model.errors import Code, HerdsmanError

_PATH = r"/?(?P<owner>\w[\w.-]*)/(?P<name>[\w.-]+?)(\.git)?/?"
_HOST = r"([^/@]*@)?(?P<host>\w[\w.-]*)"
_OVER_HTTP = re.compile(rf"(https?|git)://{_HOST}(:\d+)?/{_PATH}")
_OVER_SSH = (re.compile(rf"(git\+)?ssh://{_HOST}(:\d+)?/{_PATH}"), re.compile(rf"{_HOST}:(?!//){_PATH}"))
_SSH_SECONDS = 10


class RepositoryName(NamedTuple):
    host: str
    owner: str
    name: str

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*text.split("/"))

    def __str__(self) -> str:
        return "/".join(self)


async def name_of(remote: Remote, environment: Mapping[str, str], *, for_push: bool = False) -> RepositoryName:
    for url in await remote.urls(for_push=for_push):
        if found := _OVER_HTTP.fullmatch(url):
            return _name(found["host"], found)
        if found := next(filter(None, (pattern.fullmatch(url) for pattern in _OVER_SSH)), None):
            return _name(await _real_host(found["host"], environment), found)
    raise HerdsmanError(
        Code.INVALID_ARGUMENT,
        f"The URL of the remote `{remote.name}` names no repository on GitHub, as https://github.com/OWNER/NAME would. "
        "Correct it with `git remote set-url`, or set `remote` under [integration].",
    )


def _name(host: str, path: re.Match[str]) -> RepositoryName:
    host = host.lower()
    return RepositoryName("github.com" if host.endswith(".github.com") else host, path["owner"], path["name"])


async def _real_host(alias: str, environment: Mapping[str, str]) -> str:
    """Resolve a host alias of the SSH settings, as people with two accounts have. `ssh -G` connects to nothing."""
    if alias == "github.com":  # the settings may point this at a gateway
        return alias
    with suppress(OSError, subprocess.CalledProcessError), anyio.move_on_after(_SSH_SECONDS):
        settings = await anyio.run_process(["ssh", "-G", alias], stdin=subprocess.DEVNULL, env=environment)
        if found := re.search(rb"^hostname ([\w.-]+)$", settings.stdout, re.MULTILINE):
            return found[1].decode()
    return alias
