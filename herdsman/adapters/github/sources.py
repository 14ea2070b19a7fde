"""The sources of news about a pull request, and what a token needs for each. One that fails hides no other."""

from collections.abc import Awaitable
from dataclasses import dataclass
from enum import Enum
from http import HTTPStatus
from typing import TypeVar

from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.gh import GitHubError
from herdsman.model.errors import HerdsmanError

T = TypeVar("T")


class Source(Enum):
    """What a source gives, and the permission of a fine-grained token that reads it, if there is one."""

    PULL = "pull requests", "Pull requests"
    COMMENTS = "comments", "Pull requests"
    LINE_COMMENTS = "comments on lines", "Pull requests"
    REVIEWS = "reviews", "Pull requests"
    AUTHORS = "who has write access", "Metadata"
    STATUSES = "commit statuses", "Commit statuses"
    ACTIONS = "the runs and logs of GitHub Actions", "Actions"
    CHECKS = "check runs, by which apps other than GitHub Actions report CI", None

    @property
    def refusal(self) -> str:
        """Say what is missed while GitHub refuses this source, and what cures that."""
        news, permission = self.value
        cure = (
            f"A fine-grained token needs the permission `{permission}: read`, and a classic one the scope `repo`."
            if permission
            else "No fine-grained token can. Use `gh auth login`, or a classic token with the scope `repo`."
        )
        return f"The login of `gh` cannot read {news}. {cure}"


@dataclass(frozen=True)
class Failure:
    source: Source
    message: str
    status: int | None

    @property
    def is_refusal(self) -> bool:
        """Whether it will last until the person does something."""
        return self.status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)

    @property
    def reason(self) -> str:
        return f"{self.source.refusal} {self.message}" if self.is_refusal else self.message


class SourceReader:
    """Reads sources for one look at a pull request, and collects their failures."""

    def __init__(self) -> None:
        self._failures: dict[Source, Failure] = {}

    async def read(self, source: Source, request: Awaitable[T]) -> T | None:
        """Return the request's result, or None if it fails."""
        try:
            return await request
        except HerdsmanError as error:
            status = error.status if isinstance(error, GitHubError) else None
            self._failures.setdefault(source, Failure(source, error.message, status))
            return None

    @property
    def failures(self) -> list[Failure]:
        """Every failure, but a 404 of Actions beside check runs that answer: that host has no Actions."""
        return [each for each in self._failures.values() if not self._is_absent(each)]

    @property
    def trouble(self) -> str | None:
        """Why news is held up. Checks and Actions both show the jobs of a workflow, so one of them may be refused."""
        reasons = (each.reason for each in self.failures if not (each.is_refusal and self._has_substitute(each)))
        return " ".join(dict.fromkeys(reasons)) or None

    def _has_substitute(self, failure: Failure) -> bool:
        both = {Source.CHECKS, Source.ACTIONS}
        return failure.source in both and not both <= self._failures.keys()

    def _is_absent(self, failure: Failure) -> bool:
        return (failure.source, failure.status) == (Source.ACTIONS, HTTPStatus.NOT_FOUND) and self._has_substitute(
            failure
        )


_PROBES = {
    Source.PULL: "/pulls",
    Source.STATUSES: "/commits/HEAD/status",
    Source.ACTIONS: "/actions/runs",
    Source.CHECKS: "/commits/HEAD/check-runs",
}


async def permission_warnings(github: GitHub) -> list[str]:
    """Ask GitHub what the login may not read, before there is a pull request. This takes four requests."""
    return [source.refusal for source, path in _PROBES.items() if await github.forbids(path)]
