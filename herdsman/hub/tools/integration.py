"""The tool with which a Manager asks for a merge."""

from pydantic import Field
from sqlalchemy import func, select

from herdsman.core.goals.choice import check_takes_work
from herdsman.core.integration import gates
from herdsman.core.integration.queries import newest_requests, reports_before, said_to_lead
from herdsman.core.integration.requests import Change, new_request, read_change, supersede_earlier
from herdsman.core.messaging.mailbox import IS_ADDRESSED, addresses_of
from herdsman.core.sessions.lifecycle import check_not_dropped
from herdsman.core.work.mistakes import LOST_SUBMODULE_COMMIT
from herdsman.core.work.retirement import worktree_or_retire
from herdsman.hub.arguments import OnBranch, Text
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.hub.tools.rulings import judge_merge
from herdsman.model.api.tools import MergeRequest
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.messages import Kind
from herdsman.model.states import IntegrationState
from herdsman.model.text import counted
from herdsman.settings.schema import Limits
from herdsman.store.tables import Assignment, Integration, Message, Session
from herdsman.store.transaction import Tx


class IntegrateBranch(OnBranch):
    expected_head: str = Field(pattern="^[0-9a-f]{7,64}$", description="The commit that you reviewed")
    review: Text | None = Field(None, description="Your findings, for the person")


@tool()
async def integrate_branch(call: ToolContext, arguments: IntegrateBranch) -> MergeRequest:
    """Queue a reviewed branch to be checked and merged into the target, or opened as a pull request. The person may
    have to approve. The outcome comes as an `integration` message."""
    work = await call.services.store.run(_mergeable, call, arguments.branch)
    config = call.config.for_goal(work.goal.options) if work.goal else call.config
    change = await read_change(call.services, work, await _reviewed_head(call, work, arguments.expected_head), config)
    # A merge of the real target may change no file, and still cures a goal's conflict.
    if not (change.paths or (work.joins_goal and change.commits)):
        raise HerdsmanError(
            Code.CONFLICT,
            f"{work.branch} has nothing to merge: {work.target_ref} has all of its changes, or none were committed. "
            "Use resume_work if the Lead has yet to commit, or drop_work if it needs no change.",
        )

    def request(tx: Tx) -> Integration:
        assignment = _mergeable(tx, call, arguments.branch)
        contexts = (each for each in change.contexts if call.verdict_for(call.tool, assignment, each).allowed)
        manager = call.authorize(tx, assignment, context := next(contexts, change.contexts[0]))
        if same := supersede_earlier(tx, assignment, change.head):
            return same
        _check_not_futile(tx, assignment, change.head, manager, config.current.limits)
        integration = new_request(tx, change, manager, judge_merge(call, assignment, change, call.tool))
        if not integration.approval_summary:
            _check_submodules_are_pushed(assignment, change)
        report, said = "\n\n".join(reports_before(tx, integration).values()), said_to_lead(tx, assignment)
        integration.facts |= {"task": assignment.task, "report": report, "review": arguments.review, "said": said}
        unreviewed = call.verdict_for(
            "integrate_branch_unreviewed", assignment, context.model_copy(update={"proof": ""})
        )
        return gates.submit(tx, integration, needs_review=not unreviewed.allowed)

    integration = await call.transact(request)
    answer: MergeRequest = {"status": "queued"}
    if integration.state is IntegrationState.ASKING:
        assert integration.approval_id
        answer = {"status": "confirmation_required", "request_id": integration.approval_id}
    return {**answer, "warnings": change.warnings} if change.warnings else answer


def _mergeable(tx: Tx, call: ToolContext, branch: str) -> Assignment:
    check_not_dropped(work := call.work_under_way(tx, branch))
    if work.joins_goal:
        check_takes_work(work.goal)
    return work


async def _reviewed_head(call: ToolContext, assignment: Assignment, expected_head: str) -> str:
    """Return a branch's head. Raise if that is not `expected_head`, or its worktree has left it."""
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
    return head


def _check_submodules_are_pushed(assignment: Assignment, change: Change) -> None:
    """Raise for the one mistake that breaks every checkout of the target, and so never merges unasked."""
    for mistake in change.mistakes:
        if mistake.problem == LOST_SUBMODULE_COMMIT:
            raise HerdsmanError(
                Code.UNSAFE,
                f"{assignment.branch} points the submodule {join_names(mistake.names)} at a commit that only its "
                "worktree is known to have. Have its Lead push that commit, which the person must approve. If it is "
                "pushed, the person must run `git fetch` in their own checkout of the submodule. Then ask again.",
            )


def _check_not_futile(tx: Tx, assignment: Assignment, head: str, manager: Session, limits: Limits) -> None:
    """Raise if a head has failed too often since the person last spoke. A Manager could ask for it all night."""
    said = select(func.max(Message.created)).where(IS_ADDRESSED, Message.kind == Kind.OPERATOR)
    same = (
        Assignment.id == assignment.id,
        Integration.head == head,
        Integration.created > (tx.scalar(said, addresses_of(manager)) or 0),
    )
    failed = [each for each in newest_requests(tx, *same) if each.outcome and each.outcome.is_for_the_lead]
    if len(failed) > limits.restarts:
        raise HerdsmanError(
            Code.LIMIT,
            f"{assignment.branch} at {head[:10]} has failed {counted(len(failed), 'time')}, and `limits.restarts` "
            "allows no further try. It takes a new commit, or a word from the person to you. Say so in your report.",
        )
