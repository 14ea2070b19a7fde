"""Another repository, reached with the person's own Git settings and credentials."""

from collections.abc import Mapping
from pathlib import Path

import anyio

from herdsman.git.command import BRANCHES, CHECKOUT_SECONDS, GitError, Output, run_git
from herdsman.model.errors import Code, HerdsmanError, listing

_NETWORK_SECONDS = 120
_NOTHING_ELSE = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")


def tracking_ref(remote: str, branch: str) -> str:
    return f"refs/remotes/{remote}/{branch}"


class Remote:
    def __init__(self, root: Path, name: str, environment: Mapping[str, str], fetching: anyio.Lock) -> None:
        self.name = name
        self._root = root
        self._environment = environment
        self._fetching = fetching  # two at once would fail on each other's lock of a ref

    async def check_exists(self) -> None:
        if self.name not in (known := (await self._git("remote")).text.split()):
            message = f"{self._root} has no remote `{self.name}`. It has: {listing(known)}."
            raise HerdsmanError(Code.NOT_FOUND, f"{message} Set `remote` and `push_remote` under [integration].")

    async def urls(self, *, for_push: bool = False) -> list[str]:
        """As Git rewrites it, and then as it is written."""
        await self.check_exists()
        written = ""
        for key in ["pushurl"] * for_push + ["url"]:
            written = written or (await self._git("config", "--default=", f"remote.{self.name}.{key}")).text
        return [await self._url(for_push=for_push), written]

    async def fetch(self, branch: str, *, as_pushed: bool = False) -> None:
        """Bring one branch's tracking ref up to date, and change no other ref."""
        source = await self._pushed_to() if as_pushed else self.name
        command = (
            "fetch",
            "--quiet",
            *_NOTHING_ELSE,
            "--",
            source,
            f"+{BRANCHES}{branch}:{tracking_ref(self.name, branch)}",
        )
        async with self._fetching:
            try:
                await self._git(*command)
            except GitError as error:
                if "bad object worktrees/" not in error.message:  # one was being made at that moment
                    raise
                await self._git(*command)

    async def branches(self) -> dict[str, str]:
        """The head of each, where pushes go."""
        listed = await self._git("ls-remote", "--heads", "--", await self._pushed_to())
        pairs = (line.split("\t", 1) for line in listed.text.split("\n") if line)
        return {ref.removeprefix(BRANCHES): commit for commit, ref in pairs}

    async def push(self, commit: str, branch: str, *, was: str | None) -> None:
        """Move a branch there, unless someone else has. With `was=None`, create it."""
        lease, only_this = (
            f"--force-with-lease={BRANCHES}{branch}:{was or ''}",
            ("--no-follow-tags", "--recurse-submodules=no"),
        )
        await self._git(
            "push",
            "--quiet",
            lease,
            *only_this,
            "--",
            self.name,
            f"{commit}:{BRANCHES}{branch}",
            seconds=CHECKOUT_SECONDS,
        )

    async def _pushed_to(self) -> str:
        await self.check_exists()
        fetched, pushed = await self._url(for_push=False), await self._url(for_push=True)
        return self.name if pushed == fetched else pushed

    async def _url(self, *, for_push: bool) -> str:
        return (await self._git("remote", "get-url", *["--push"] * for_push, "--", self.name)).text

    async def _git(self, *arguments: str, seconds: float = _NETWORK_SECONDS) -> Output:
        return await run_git(self._root, *arguments, environment=self._environment, seconds=seconds, cancellable=True)
