"""Asks for a merge, and takes the person's answer."""

from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import select

from herdsman import approvals
from herdsman.assignments.retirement import present_worktree
from herdsman.assignments.targets import read_target
from herdsman.door.arguments import OnBranch
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.integration.outcomes import Ending, conclude, moved_meanwhile
from herdsman.integration.reports import no_check
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.returns import MergeRequest
from herdsman.model.states import ApprovalKind, ApprovalState, AssignmentState, IntegrationOutcome, IntegrationState
from herdsman.model.text import counted
from herdsman.policy.requests import Merging
from herdsman.sessions.denials import pass_on_reason
from herdsman.settings.sources import PROJECT_FOLDER
from herdsman.store.signals import Topic
from herdsman.store.tables import Approval, Assignment, Integration
from herdsman.store.transaction import Tx


class IntegrateBranch(OnBranch):
    expected_head: str = Field(pattern="^[0-9a-f]{7,64}$", description="The commit that you reviewed")


@dataclass(frozen=True)
class _Change:
    head: str
    commits: int
    paths: list[str]


@tool()
async def integrate_branch(call: Call, arguments: IntegrateBranch) -> MergeRequest:
    """Queue a reviewed branch to be checked and merged into the target. The person may have to approve. The outcome
    comes as an `integration` message."""
    change = await _read_change(
        call, await call.services.store.run(call.work_under_way, arguments.branch), arguments.expected_head
    )
    context = Merging(
        mode=call.rulebook.settings.integration.mode,
        trusted=not call.rulebook.untrusted,
        paths=tuple(change.paths),
        changes_settings=any(path.split("/")[0].casefold() == PROJECT_FOLDER for path in change.paths),
    )

    def request(tx: Tx) -> Integration:
        assignment = call.work_under_way(tx, arguments.branch)
        manager = call.authorize(tx, assignment, context)
        if same := _supersede_earlier(tx, assignment, change.head):
            return same
        integration = Integration(
            assignment=assignment,
            requester_id=manager.id,
            head=change.head,
            trusted=context.trusted,
            own_check=call.rulebook.options.check,
        )
        if (verdict := call.unasked(assignment, context)).allowed:
            _enqueue(tx, integration)
        else:
            summary = _summary(call, assignment, change, [rule.reason for rule in verdict.rules])
            integration.approval = approvals.ask(tx, ApprovalKind.INTEGRATE, manager, summary, assignment, change.head)
            integration.state = IntegrationState.ASKING
        return tx.insert(integration)

    integration = await call.transact(request)
    if integration.state is IntegrationState.ASKING:
        assert integration.approval_id
        return {"status": "confirmation_required", "request_id": integration.approval_id}
    return {"status": "queued"}


def on_integration_decided(tx: Tx, approval: Approval) -> None:
    integration = tx.scalars(select(Integration).where(Integration.approval_id == approval.id)).one()
    if approval.state is ApprovalState.APPROVED:
        _enqueue(tx, integration)
        return
    text, work = approvals.denial(approval), integration.assignment
    if pass_on_reason(tx, approval, work.lead, "the merge of your branch"):
        sequel = "but is paused: call resume_work" if work.state is AssignmentState.PAUSED else "and will report again"
        text += f"\nIts Lead has that too, {sequel}."
    conclude(tx, integration.id, Ending(IntegrationOutcome.DENIED, text))


async def _read_change(call: Call, assignment: Assignment, expected_head: str) -> _Change:
    branch, repository = assignment.branch, call.services.repository(assignment.project)
    entry = await present_worktree(call.services, assignment)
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
            f"{branch} has nothing to merge: {assignment.target} has all of its changes, or none were committed. "
            "Use resume_work if the Lead has yet to commit.",
        )
    if not (merge := await repository.merge(baseline, head)).conflicts:
        # Where the target has renamed a file, the merge changes a path that the branch never touched.
        paths = list(dict.fromkeys([*paths, *await repository.differing_paths(target.head, merge.tree)]))
    return _Change(head, len(await repository.commits(baseline, head)), paths)


def _supersede_earlier(tx: Tx, assignment: Assignment, head: str) -> Integration | None:
    """Withdraw the question about an older head. Return the open request for this one, if there is one."""
    still_open = (Integration.assignment_id == assignment.id, Integration.state != IntegrationState.DONE)
    earlier = tx.scalars(select(Integration).where(*still_open)).all()
    for request in earlier:
        if request.head != head and request.state is IntegrationState.ASKING and request.approval:
            approvals.close(tx, request.approval, ApprovalState.VOID, "The branch has a new commit.")
            conclude(tx, request.id, moved_meanwhile(request))
    return next((request for request in earlier if request.head == head), None)


def _enqueue(tx: Tx, integration: Integration) -> None:
    integration.state = IntegrationState.QUEUED
    tx.record("integration.queued", integration.assignment.project, branch=integration.assignment.branch)
    tx.wake(Topic.MERGES, integration.assignment.project_id)


def _summary(call: Call, assignment: Assignment, change: _Change, warnings: list[str]) -> str:
    check = call.rulebook.settings.integration.check
    lines = [
        f"Merge {assignment.branch} at {change.head[:10]} into {assignment.target}.",
        f"{counted(change.commits, 'commit')}, changing {listing(change.paths)}",
        f"Check: {check}" if check else f"{no_check(trusted=not call.rulebook.untrusted)}, so nothing is tested first.",
    ]
    return "\n".join(lines + warnings)
