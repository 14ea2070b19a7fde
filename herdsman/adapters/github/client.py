"""The issues, pull requests and CI results of one repository on GitHub."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote, urlencode

from pydantic import BaseModel

from herdsman.adapters.github.api import Api
from herdsman.adapters.github.gh import GitHubError, Request
from herdsman.adapters.github.names import RepositoryName
from herdsman.adapters.github.payloads import (
    CheckRun,
    Issue,
    Job,
    Permission,
    Pull,
    Remark,
    Repository,
    Status,
    WorkflowRun,
)

S = TypeVar("S", bound=BaseModel)

_PAGE_SIZE = 100
_MOST_PAGES = 30


class GitHub:
    def __init__(self, api: Api, name: RepositoryName, environment: Mapping[str, str]) -> None:
        self.api = api
        self.name = name
        self._environment = environment

    async def describe(self) -> Repository:
        """Fetch the repository. The answer has its current name, which a remote's URL may not have after a rename."""
        return await self._get(Repository, "")

    async def issue(self, number: int) -> Issue:
        return await self._get(Issue, f"/issues/{number}")

    async def open_issues(self, label: str) -> list[Issue]:
        """List the open issues that have a label, oldest first."""
        found = await self._list(Issue, "/issues", state="open", labels=label, sort="created", direction="asc")
        return [issue for issue in found if not issue.pull_request]

    async def pull(self, number: int) -> Pull:
        return await self._get(Pull, f"/pulls/{number}")

    async def find_pull(self, source: Repository, branch: str, target: str) -> Pull | None:
        """Find the open pull request from a branch of `source` into `target`."""
        pulls = await self._list(Pull, "/pulls", state="open", head=f"{source.owner.login}:{branch}", base=target)
        return next((pull for pull in pulls if pull.head.repo == source and pull.head.ref == branch), None)

    async def open_pull(self, source: Repository, branch: str, target: str, title: str, body: str) -> Pull:
        fields = {"title": title, "body": body, "base": target, "head": f"{source.owner.login}:{branch}"}
        if source != (own := await self.describe()) and source.owner == own.owner:
            fields["head_repo"] = source.full_name
        return await self._write("POST", "/pulls", fields)

    async def rewrite_pull(self, number: int, body: str) -> Pull:
        return await self._write("PATCH", f"/pulls/{number}", {"body": body})

    async def comments(self, number: int) -> list[Remark]:
        """List the comments on an issue, or on a pull request as a whole."""
        return await self._list(Remark, f"/issues/{number}/comments")

    async def reviews(self, number: int) -> list[Remark]:
        return await self._list(Remark, f"/pulls/{number}/reviews")

    async def line_comments(self, number: int) -> list[Remark]:
        return await self._list(Remark, f"/pulls/{number}/comments")

    async def author_can_write(self, remark: Remark) -> bool:
        """Whether a remark's author has write access, which `MEMBER` and `COLLABORATOR` do not imply.

        GitHub tells this only to a login that can push. For any other, only the owner counts.
        """
        if remark.author_association == "OWNER" or not remark.user:
            return bool(remark.user)
        try:
            found = await self._get(Permission, f"/collaborators/{quote(remark.author, safe='')}/permission")
        except GitHubError as error:
            if error.status:
                return False
            raise
        return found.permission in ("admin", "write")

    async def check_runs(self, commit: str) -> list[CheckRun]:
        return await self._list(CheckRun, f"/commits/{commit}/check-runs", "check_runs")

    async def statuses(self, commit: str) -> list[Status]:
        return await self._list(Status, f"/commits/{commit}/status", "statuses")

    async def workflow_runs(self, commit: str) -> list[WorkflowRun]:
        return await self._list(WorkflowRun, "/actions/runs", "workflow_runs", head_sha=commit)

    async def jobs_of(self, workflow: WorkflowRun) -> list[Job]:
        """List the jobs of a run's latest attempt. A run whose jobs GitHub does not find has none."""
        try:
            return await self._list(Job, f"/actions/runs/{workflow.id}/jobs", "jobs")
        except GitHubError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return []
            raise

    async def log_of(self, job: Job) -> str:
        """Return a job's log. GitHub has logs only for Actions, so for other CI this is the check run's own output."""
        given = ""
        if isinstance(job, CheckRun):
            given = "\n\n".join(filter(None, (job.output.title, job.output.summary, job.output.text)))
            if not (job.app and job.app.slug == "github-actions"):
                return given
        request = replace(self._request(f"/actions/jobs/{job.id}/logs"), is_for_a_log=True)
        try:
            return await self.api.ask(request, self._environment)
        except GitHubError as error:
            if not self.api.has_requests_to_spare:
                raise
            # Logs come from another host, which a firewall may block for good. The failure must still be told.
            return f"{given}\nIts log could not be read. {error.message}".strip()

    async def forbids(self, path: str) -> bool:
        """Whether GitHub answers that the login lacks the permission to read a list."""
        try:
            await self.api.ask(self._request(f"{path}?per_page=1"), self._environment, cached=True)
        except GitHubError as error:
            return error.status == HTTPStatus.FORBIDDEN
        return False

    async def _get(self, model: type[S], path: str) -> S:
        text = await self.api.ask(self._request(path), self._environment, cached=True)
        with self._parsing(path):
            return model.model_validate_json(text)

    async def _list(self, model: type[S], path: str, key: str | None = None, /, **query: str) -> list[S]:
        """Fetch pages until one is short. A cached full page would never gain the header that links to a next one."""
        found: list[S] = []
        for page in range(1, _MOST_PAGES + 1):
            request = self._request(f"{path}?{urlencode({**query, 'per_page': _PAGE_SIZE, 'page': page})}")
            text = await self.api.ask(request, self._environment, cached=True)
            with self._parsing(path):
                items = json.loads(text)[key] if key else json.loads(text)
                found += map(model.model_validate, items)
            if len(items) < _PAGE_SIZE:
                return found
        raise GitHubError(f"{self.name}{path} has {len(found)} entries or more, which is too many to read.")

    async def _write(self, method: str, path: str, fields: Mapping[str, str]) -> Pull:
        text = await self.api.ask(self._request(path, method, fields), self._environment)
        with self._parsing(path):
            return Pull.model_validate_json(text)

    def _request(self, path: str, method: str = "GET", fields: Mapping[str, str] | None = None) -> Request:
        return Request(self.name.host, f"repos/{self.name.owner}/{self.name.name}{path}", method, fields)

    @contextmanager
    def _parsing(self, path: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            cause = "Is it GitHub, and does no proxy or login page answer in its place?"
            raise GitHubError(f"The answer of {self.name}{path} is not as GitHub describes it. {cause}") from error
