"""A round of the queue for work that goes by a pull request: checked as any other, then pushed and opened."""

from collections.abc import Sequence

from sqlalchemy import select

from herdsman.assignments.remotes import fetch_target
from herdsman.assignments.targets import Target, read_target
from herdsman.forge.shapes import Pull
from herdsman.integration.candidates import Candidate
from herdsman.integration.checking import Verdict
from herdsman.integration.lead_reports import reports_before
from herdsman.integration.outcomes import Ending, conclude
from herdsman.integration.pulls.description import with_reports
from herdsman.integration.pulls.following import look_for_an_end
from herdsman.integration.pulls.pushing import push
from herdsman.integration.pulls.route import Route, route_for
from herdsman.integration.round import OutdatedError, Round, note_pass
from herdsman.model.errors import HerdsmanError
from herdsman.model.states import IntegrationOutcome
from herdsman.model.text import one_line
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Integration, PullRequest
from herdsman.store.transaction import Tx

_TITLE_LENGTH = 120
_SEQUEL = "Keep its worktree. Its Lead hears of failed CI, conflicts and comments, and you of its merge or its closing."


class Proposal(Round):
    """Of one request, as each pull request must pass by itself."""

    _route: Route
    _updated: Pull | None

    async def _read_target(self) -> Target:
        self._route = await route_for(self._services, self._work, self._checker.rulebook.settings.integration)
        self._updated = await self._pull_to_update()
        await fetch_target(self._services, self._work)
        return await read_target(self._services, self._work)

    async def _take_queue(self) -> Sequence[Integration]:
        return list(self._open.values())

    async def _pull_to_update(self) -> Pull | None:
        """What follows a merge gets a pull request of its own. What follows a closing is not wanted."""
        (request,) = self._open.values()
        if not request.updates_id:
            return None
        followed = await self._services.store.run(Tx.get_one, PullRequest, request.updates_id)
        pull = await look_for_an_end(self._services, self._route.base, followed)
        if pull.state != "open" and not pull.merged_at:
            text = f"{request.head[:10]} was not pushed, as {followed.url} is closed."
            await self._conclude(request, Ending(IntegrationOutcome.DENIED, text))
            raise OutdatedError
        return None if pull.merged_at else pull

    async def _land(self, batch: list[Candidate], verdict: Verdict) -> bool:
        request, store = batch[0].request, self._services.store
        if self._updated:  # the check may have taken long
            self._updated = await self._pull_to_update()
            if not self._updated:
                raise OutdatedError
        await store.run(note_pass, batch, self._target.head, self._command, verdict)
        if refusal := await push(self._services, self._route.remote, request):
            await self._conclude(request, refusal)
            return False
        try:
            pull, is_new = await self._publish(request)
        except HerdsmanError as error:
            text = f"{self._work.branch} is pushed to {self._route.remote.name}, but its pull request is not written."
            await self._conclude(
                request, Ending(IntegrationOutcome.BLOCKED, f"{text} {error.message}\nAsk again once that is cured.")
            )
            return False
        del self._open[request.id]
        await store.run(_note_opened, request.id, str(self._route.base.name), pull, is_new=is_new)
        return True

    async def _publish(self, request: Integration) -> tuple[Pull, bool]:
        """It looks before it writes, so a second try adds nothing."""
        github, source, work = self._route.base, self._route.source, self._work
        reports = await self._services.store.run(reports_before, request)
        if pull := self._updated or await github.find_pull(source, work.branch, work.target):
            if (body := with_reports(pull.body or "", reports)) != (pull.body or ""):
                await github.rewrite_pull(pull.number, body)
            return pull, False
        commits = await self._repository.commits(
            await self._target.baseline_for(self._repository, request.head), request.head
        )
        title = one_line(commits[0].partition(" ")[2], _TITLE_LENGTH) or work.branch
        return await github.open_pull(source, work.branch, work.target, title, with_reports("", reports)), True


def _note_opened(tx: Tx, request_id: str, repository: str, pull: Pull, *, is_new: bool) -> None:
    request = tx.get_one(Integration, request_id)
    same = select(PullRequest).where(PullRequest.repository == repository, PullRequest.number == pull.number)
    followed = tx.scalar(same) or PullRequest(repository=repository, number=pull.number)
    followed.request, followed.url, followed.is_open = request, pull.html_url, True
    request.assignment.pull_request = pull.html_url
    tx.add(followed)
    tx.wake(Topic.PULLS, EVERYONE)
    text = (
        f"{'Opened' if is_new else 'Updated'} {pull.html_url} with {request.assignment.branch} at {request.head[:10]}."
    )
    conclude(tx, request_id, Ending(IntegrationOutcome.OPENED, f"{text}\n{_SEQUEL}"))
