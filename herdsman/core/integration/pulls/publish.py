"""A batch of the queue for work that goes by a pull request: checked as any other, then pushed and opened."""

import re
import textwrap
from collections.abc import Mapping, Sequence

from sqlalchemy import select

from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.remote import Remote
from herdsman.adapters.github.payloads import Pull
from herdsman.core.integration.batch import Candidate, MergeBatch, OutdatedError, note_pass
from herdsman.core.integration.check import CheckResult
from herdsman.core.integration.outcomes import MergeResult, blocked, conclude
from herdsman.core.integration.pulls.poller import look_for_an_end
from herdsman.core.integration.pulls.route import Route, route_for
from herdsman.core.integration.queries import newest_requests, reports_before
from herdsman.core.services import Services
from herdsman.core.work.targets import Target, fetch_target, read_target
from herdsman.model.errors import HerdsmanError, TransientError
from herdsman.model.states import IntegrationOutcome
from herdsman.model.text import one_line, truncate
from herdsman.store.signals import Topic
from herdsman.store.tables import Assignment, Integration, PullRequest
from herdsman.store.transaction import Tx

_TITLE_LENGTH = 120
_SEQUEL = "Keep its worktree. Its Lead hears of failed CI, conflicts and comments, and you of its merge or its closing."
_LONGEST = 65_536  # that GitHub takes
_LONGEST_REPORT = 20_000
_MARK = re.compile(r"<!-- herdsman: [im]([0-9]{1,18}) -->")  # GitHub does not show it


class PullRequestBatch(MergeBatch):
    """A batch of one request, since each pull request must pass the check by itself."""

    _route: Route
    _updated: Pull | None

    async def _read_target(self) -> Target:
        self._route = await route_for(self._services, self._work, self._checker.config.current.integration)
        self._updated = await self._pull_to_update()
        await fetch_target(self._services, self._work)
        return await read_target(self._services, self._work)

    async def _take_queue(self) -> Sequence[Integration]:
        return list(self._open.values())

    async def _pull_to_update(self) -> Pull | None:
        """The open pull request that this request adds to.

        After a merge there is none, and a new one is opened. After a closing, the request is not wanted, and ends.
        """
        (request,) = self._open.values()
        if not request.updates_id:
            return None
        followed = await self._services.store.run(Tx.get_one, PullRequest, request.updates_id)
        pull = await look_for_an_end(self._services, self._route.base, followed)
        if pull.state != "open" and not pull.merged_at:
            text = f"{request.head[:10]} was not pushed, as {followed.url} is closed."
            await self._conclude(request, MergeResult(IntegrationOutcome.DENIED, text))
            raise OutdatedError
        return None if pull.merged_at else pull

    async def _land(self, batch: list[Candidate], result: CheckResult) -> bool:
        request, store = batch[0].request, self._services.store
        if self._updated:  # the check may have taken long
            self._updated = await self._pull_to_update()
            if not self._updated:
                raise OutdatedError
        await store.run(note_pass, batch, self._target.head, self._command, result)
        if refusal := await _push(self._services, self._route.remote, request):
            await self._conclude(request, refusal)
            return False
        try:
            pull, is_new = await self._publish(request)
        except TransientError:
            raise
        except HerdsmanError as error:
            text = f"{self._work.branch} is pushed to {self._route.remote.name}, but its pull request is not written."
            await self._conclude(
                request,
                MergeResult(IntegrationOutcome.BLOCKED, f"{text} {error.message}\nAsk again once that is cured."),
            )
            return False
        del self._open[request.id]
        await store.run(_note_opened, request.id, str(self._route.base.name), pull, is_new=is_new)
        return True

    async def _publish(self, request: Integration) -> tuple[Pull, bool]:
        """Open or update the pull request, and say whether it is new.

        This looks first, so a second try adds nothing.
        """
        github, source, work = self._route.base, self._route.source, self._work
        reports = await self._services.store.run(_reports_with_proof, request.id)
        if pull := self._updated or await github.find_pull(source, work.branch, work.target):
            if (body := with_reports(pull.body or "", reports)) != (pull.body or ""):
                await github.rewrite_pull(pull.number, body)
            return pull, False
        commits = await self._repository.commits(
            await self._target.baseline_for(self._repository, request.head), request.head
        )
        subject = work.goal.title if work.goal and work.is_goal_branch else commits[0].partition(" ")[2]
        title = one_line(subject, _TITLE_LENGTH) or work.branch
        return await github.open_pull(source, work.branch, work.target, title, with_reports("", reports)), True


def _reports_with_proof(tx: Tx, request_id: str) -> dict[str, str]:
    """The reports for a pull request's text, the last with the proof: as a block of code, since it may hold a diff."""
    reports = reports_before(tx, request := tx.get_one(Integration, request_id))
    if request.proof:
        last, proof = next(reversed(reports), request.id), textwrap.indent(request.proof_text, "    ")
        reports[last] = f"{truncate(reports.get(last, ''), _LONGEST_REPORT // 2)}\n\n---\n\n{proof}"
    return reports


def _note_opened(tx: Tx, request_id: str, repository: str, pull: Pull, *, is_new: bool) -> None:
    request = tx.get_one(Integration, request_id)
    same = select(PullRequest).where(PullRequest.repository == repository, PullRequest.number == pull.number)
    followed = tx.scalar(same) or PullRequest(repository=repository, number=pull.number)
    followed.request, followed.url, followed.is_open = request, pull.html_url, True
    request.assignment.pull_request = pull.html_url
    tx.add(followed)
    tx.wake(Topic.PULLS, request.assignment.project_id)
    text = (
        f"{'Opened' if is_new else 'Updated'} {pull.html_url} with {request.assignment.branch} at {request.head[:10]}."
    )
    conclude(
        tx,
        request_id,
        MergeResult(IntegrationOutcome.OPENED, f"{text}\n{_SEQUEL}" if request.assignment.worktree else text),
    )


async def _push(services: Services, remote: Remote, request: Integration) -> MergeResult | None:
    """Push a request's head, replacing only commits that the hub itself pushed. Return the outcome if it must not."""
    work, repository = request.assignment, services.workspaces.repository(request.assignment.project)
    found, earlier = (await remote.branches()).get(work.branch), await services.store.run(_pushes_of, work)
    ours = next((each for each in earlier if each.head == found), None)
    if found and not earlier and (not work.worktree or work.worktree.owns_branch) and found != request.head:
        cause = f"{remote.name} has a branch of that name, which is not this work's."
        return blocked(request, f"{cause} Delegate under another name, with this branch as `base`.")
    # A head of ours may hold commits of others, which it took in before it was pushed.
    theirs = ours.pushed_onto if ours else found
    if found and theirs and not await repository.contains(request.head, theirs):
        await remote.fetch(work.branch, as_pushed=True)
        text = (
            f"Someone else has pushed to {remote.name}/{work.branch}. {request.head[:10]} lacks that, and stays here."
        )
        advice = f"Run `git merge {remote.name}/{work.branch}`, keep their changes, test, commit and report again."
        return MergeResult(IntegrationOutcome.NEEDS_UPDATE, text, advice=advice)
    await services.store.run(_note_push, request.id, theirs if found else None)
    try:
        if found != request.head:
            await remote.push(request.head, work.branch, was=found)
    except GitError as error:  # a connection may break after the remote has taken the push
        text = f"The push of {work.branch} to {remote.name} was not confirmed. {error.message}"
        return MergeResult(IntegrationOutcome.BLOCKED, f"{text}\nAsk again once that is cured.")
    return None


def _pushes_of(tx: Tx, work: Assignment) -> Sequence[Integration]:
    return newest_requests(
        tx, Assignment.project_id == work.project_id, Assignment.branch == work.branch, Integration.pushed.is_(True)
    )


def _note_push(tx: Tx, request_id: str, onto: str | None) -> None:
    request = tx.get_one(Integration, request_id)
    request.pushed, request.pushed_onto = True, onto


def with_reports(body: str, reports: Mapping[str, str]) -> str:
    """Append the Lead's reports that a pull request's text lacks, as far as they fit. What people wrote stays."""
    last = max(map(int, _MARK.findall(body)), default=0)
    for message_id, report in reports.items():
        section = f"{truncate(report, _LONGEST_REPORT)}\n\n<!-- herdsman: {message_id} -->"
        longer = f"{body}\n\n---\n\n{section}" if body else section
        if int(message_id[1:]) > last and len(longer) <= _LONGEST:
            body = longer
    return body
