"""Whose words on GitHub may reach a model. On a public repository, anyone can write there."""

from collections.abc import Iterable

from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.payloads import Remark

_ANYONE = "*"


class TrustedAuthors:
    """Those with write access, and those who are named."""

    def __init__(self, github: GitHub, named: Iterable[str]) -> None:
        self._github = github
        self._named = {login.removeprefix("@").casefold() for login in named}
        self._writers: dict[str, bool] = {}

    def is_listed(self, remark: Remark) -> bool:
        return not self._named.isdisjoint([_ANYONE, remark.author.casefold()])

    async def trusts(self, remark: Remark) -> bool:
        if self.is_listed(remark):
            return True
        if remark.author not in self._writers:
            self._writers[remark.author] = await self._github.author_can_write(remark)
        return self._writers[remark.author]


def quoted(text: str | None) -> str:
    """So that none of it can pass for the words around it."""
    return "\n".join(f"> {line}" for line in (text or "").splitlines())
