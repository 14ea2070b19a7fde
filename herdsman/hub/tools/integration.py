"""The tool with which a Manager asks for a merge."""

from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import func, select

from herdsman.core.integration import gates
from herdsman.core.integration.outcomes import no_check
from herdsman.core.integration.pulls.route import Route, route_for
from herdsman.core.integration.queries import IS_OPEN, newest_requests
from herdsman.core.work.mistakes import LOST_SUBMODULE_COMMIT, Mistake, find_mistakes
from herdsman.core.work.removal import PATH_SHOWN_LENGTH
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.core.work.targets import fetch_target, read_target
from herdsman.hub.arguments import OnBranch
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import MergeRequest
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.messages import Kind
from herdsman.model.states import IntegrationState
from herdsman.model.text import counted, truncate
from herdsman.policy.project_config import ProjectConfig
from herdsman.policy.requests import Merging
from herdsman.settings.schema import Limits
from herdsman.settings.sources import PROJECT_FOLDER
from herdsman.store.tables import Assignment, Integration, Message, PullRequest, Session
from herdsman.store.transaction import Tx

_MOST_LISTED = 100_000  # commits, and files. Each list is stored, and the policy reads every path


class IntegrateBranch(OnBranch):
    expected_head: str = Field(pattern="^[0-9a-f]{7,64}$", description="The commit that you reviewed")


@dataclass(frozen=True)
class _Change:
    head: str
    commits: list[str]
    paths: list[str]
    mistakes: list[Mistake]

    @property
    def warnings(self) -> list[str]:
        return [mistake.text for mistake in self.mistakes]


@tool()
async def integrate_branch(call: ToolContext, arguments: IntegrateBranch) -> MergeRequest:
    """Queue a reviewed branch to be checked and merged into the target, or opened as a pull request. The person may
    have to approve. The outcome comes as an `integration` message."""
    services, settings = call.services, call.config.current.integration
    work = await services.store.run(call.work_under_way, arguments.branch)
    work.remote, route = await services.store.run(_remote_for, work, call.config), None
    if work.remote:
        route = await route_for(services, work, settings)
        await fetch_target(services, work)
    change = await _read_change(call, work, arguments.expected_head)
    context = Merging(
        mode=settings.mode,
        trusted=not call.config.untrusted,
        paths=tuple(change.paths),
        changes_settings=any(path.split("/")[0].casefold() == PROJECT_FOLDER for path in change.paths),
        review=settings.review,
        pull_request=bool(route),
    )

    def request(tx: Tx) -> Integration:
        assignment = call.work_under_way(tx, arguments.branch)
        manager = call.authorize(tx, assignment, context)
        if same := _supersede_earlier(tx, assignment, change.head):
            return same
        _check_not_futile(tx, assignment, change.head, manager, call.config.current.limits)
        assignment.remote, updated = work.remote, _open_pull_request(tx, assignment)
        integration = Integration(
            assignment=assignment,
            requester_id=manager.id,
            head=change.head,
            listed_commits=change.commits,
            listed_paths=change.paths,
            trusted=context.trusted,
            own_check=call.config.options.check,
            updates_id=updated and updated.id,
        )
        if not (verdict := call.verdict_without_approval(assignment, context)).allowed:
            action = _describe_action(assignment, change, route, updated)
            warnings = [rule.reason for rule in verdict.rules]
            integration.approval_summary = "\n".join([action, *_describe_change(call, change), *warnings])
        else:
            _check_submodules_are_pushed(assignment, change)
            for warning in change.warnings:  # the person is shown no request that could carry it
                tx.record(manager, {"type": "integration.warned", "branch": assignment.branch, "reason": warning})
        unreviewed = call.verdict_for("integrate_branch_unreviewed", assignment, context)
        return gates.submit(tx, integration, needs_review=not unreviewed.allowed)

    integration = await call.transact(request)
    answer: MergeRequest = {"status": "queued"}
    if integration.state is IntegrationState.ASKING:
        assert integration.approval_id
        answer = {"status": "confirmation_required", "request_id": integration.approval_id}
    return {**answer, "warnings": change.warnings} if change.mistakes else answer


async def _read_change(call: ToolContext, assignment: Assignment, expected_head: str) -> _Change:
    """Read what a branch would bring. Raise if it is not at `expected_head`, or has nothing to merge."""
    branch, repository = assignment.branch, call.services.workspaces.repository(assignment.project)
    entry = await worktree_or_retire(call.services, assignment)
    if entry.branch != branch or not (head := await repository.head_of(branch)):
        raise HerdsmanError(
            Code.CONFLICT,
            f"The worktree of {branch} is on {entry.branch or 'a detached head'}, so the branch may lack its work. "
            f"Use resume_work to have the Lead bring its work back to {branch}.",
        )
    if not head.startswith(expected_head):
        message = f"{branch} is at {head}, not at {expected_head}. Review what has changed, then ask with that head."
        raise HerdsmanError(Code.STALE, message)
    target = await read_target(call.services, assignment)
    baseline = await target.baseline_for(repository, head)
    if not (paths := await repository.changed_paths(baseline, head)):
        raise HerdsmanError(
            Code.CONFLICT,
            f"{branch} has nothing to merge: {assignment.target_ref} has all of its changes, or none were committed. "
            "Use resume_work if the Lead has yet to commit.",
        )
    if not (merge := await repository.merge(baseline, head)).conflicts:
        # Where the target has renamed a file, the merge changes a path that the branch never touched.
        paths = list(dict.fromkeys([*paths, *await repository.differing_paths(target.head, merge.tree)]))
    commits = await repository.commit_ids(baseline, head)
    if max(len(commits), len(paths)) > _MOST_LISTED:
        raise HerdsmanError(
            Code.TOO_LARGE,
            f"{branch} has {counted(len(commits), 'commit')} and changes {counted(len(paths), 'file')}, and a merge "
            f"may have {_MOST_LISTED} of each. Have its Lead take out what is generated, or leave it to the person.",
        )
    return _Change(head, commits, paths, await find_mistakes(call.services, assignment, baseline, head))


def _check_submodules_are_pushed(assignment: Assignment, change: _Change) -> None:
    """Raise for the one mistake that breaks every checkout of the target, and so never merges unasked."""
    for mistake in change.mistakes:
        if mistake.problem == LOST_SUBMODULE_COMMIT:
            raise HerdsmanError(
                Code.UNSAFE,
                f"{assignment.branch} points the submodule {join_names(mistake.names)} at a commit that only its "
                "worktree is known to have. Have its Lead push that commit, which the person must approve. If it is "
                "pushed, the person must run `git fetch` in their own checkout of the submodule. Then ask again.",
            )


def _remote_for(tx: Tx, assignment: Assignment, config: ProjectConfig) -> str | None:
    """Choose the remote for a request. Work follows a new strategy, unless it is under way by the old one."""
    if config.untrusted or assignment.pull_request or newest_requests(tx, Assignment.id == assignment.id, IS_OPEN):
        return assignment.remote
    return config.current.integration.target_remote


def _supersede_earlier(tx: Tx, assignment: Assignment, head: str) -> Integration | None:
    """Withdraw what was asked about an older head. Return the open request for this one, if there is one."""
    earlier = newest_requests(tx, Assignment.id == assignment.id, IS_OPEN)
    for request in earlier:
        if request.head != head:
            gates.withdraw(tx, request)
    return next((request for request in earlier if request.head == head), None)


def _check_not_futile(tx: Tx, assignment: Assignment, head: str, manager: Session, limits: Limits) -> None:
    """Raise if a head has failed too often since the person last spoke. A Manager could ask for it all night."""
    said = select(func.max(Message.created)).where(Message.receiver_id == manager.id, Message.kind == Kind.OPERATOR)
    same = (Assignment.id == assignment.id, Integration.head == head, Integration.created > (tx.scalar(said) or 0))
    failed = [each for each in newest_requests(tx, *same) if each.outcome and each.outcome.is_for_the_lead]
    if len(failed) > limits.restarts:
        raise HerdsmanError(
            Code.LIMIT,
            f"{assignment.branch} at {head[:10]} has failed {counted(len(failed), 'time')}, and `limits.restarts` "
            "allows no further try. It takes a new commit, or a word from the person to you. Say so in your report.",
        )


def _open_pull_request(tx: Tx, work: Assignment) -> PullRequest | None:
    """Find the open pull request of an assignment, or of earlier work on its branch."""
    same_branch = (Assignment.project_id == work.project_id, Assignment.branch == work.branch)
    return tx.scalar(select(PullRequest).join(Integration).join(Assignment).where(*same_branch, PullRequest.is_open))


def _describe_action(work: Assignment, change: _Change, route: Route | None, updated: PullRequest | None) -> str:
    what = f"{work.branch} at {change.head[:10]}"
    if not route:
        return f"Merge {what} into {work.target}."
    where = updated.url if updated else f"a pull request into {work.target} of {route.base.name}"
    return f"Push {what} to {route.remote.name}, for {where}"


def _describe_change(call: ToolContext, change: _Change) -> list[str]:
    check = call.config.current.integration.check
    paths = (truncate(path, PATH_SHOWN_LENGTH) for path in change.paths)
    return [
        f"{counted(len(change.commits), 'commit')}, changing {join_names(paths)}",
        f"Check: {check}" if check else f"{no_check(trusted=not call.config.untrusted)}, so nothing is tested first.",
        *change.warnings,
    ]
