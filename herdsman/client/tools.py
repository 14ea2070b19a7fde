"""The clients' methods.

Written by `make reference` from the tools' declarations. Edit those, and not this file.
"""

# mypy: disable-error-code="empty-body"
from herdsman.client.base import BaseClient, ToolMethod
from herdsman.model import results


class DelegatedWork(results.DelegatedWork):
    hub: str


class ResumedWork(results.ResumedWork):
    hub: str


class WorkState(results.WorkState):
    hub: str


class MergeRequest(results.MergeRequest):
    hub: str


class RemovalRequest(results.RemovalRequest):
    hub: str


class Staff(results.Staff):
    hub: str


class StaffMember(results.StaffMember):
    hub: str


class WorkWithoutLead(results.WorkWithoutLead):
    hub: str


class TranscriptPage(results.TranscriptPage):
    hub: str


class Sent(results.Sent):
    hub: str


class EvidencePage(results.EvidencePage):
    hub: str


class Received(results.Received):
    hub: str


class Tools(BaseClient):
    @ToolMethod
    def delegate_work(
        self,
        *,
        task: str,
        branch: str | None = None,
        base: str | None = None,
        harness: str | None = None,
        model: str | None = None,
        files: list[str] | None = None,
    ) -> DelegatedWork:
        """Start a Lead on a task, in its own branch and worktree. Returns at once; its `result` comes as a message.
        `waiting` means that it starts by itself when a slot is free.

        task: All that the Lead will know: purpose, files, limits, and how to test it
        branch: Default: named after the task
        base: Where a new branch starts. Default: the target branch
        harness: Leave it out, unless the person named one
        model: Leave it out, unless the person named one
        files: Paths in your folder, or evidence refs, to send along
        """

    @ToolMethod
    def resume_work(
        self,
        *,
        branch: str,
        instruction: str,
        harness: str | None = None,
        model: str | None = None,
        files: list[str] | None = None,
    ) -> ResumedWork:
        """Give a branch's Lead more to do, and restart it if it is paused. A new `result` follows.

        instruction: What to do now. The Lead keeps its task and its conversation
        harness: Leave it out, unless the person named one
        model: Leave it out, unless the person named one
        files: Paths in your folder, or evidence refs, to send along
        """

    @ToolMethod
    def stop_lead(self, *, branch: str) -> WorkState:
        """End the processes of a branch's Lead. Its worktree and messages stay, for resume_work."""

    @ToolMethod
    def cancel_work(self, *, branch: str) -> WorkState:
        """Call off work that is still `waiting`."""

    @ToolMethod
    def integrate_branch(self, *, branch: str, expected_head: str) -> MergeRequest:
        """Queue a reviewed branch to be checked and merged into the target. The person may have to approve. The
        outcome comes as an `integration` message.

        expected_head: The commit that you reviewed
        """

    @ToolMethod
    def remove_worktree(self, *, branch: str) -> RemovalRequest:
        """Ask to remove a branch's worktree and end its Lead. The branch stays. The person confirms, and the outcome
        comes as a `removal` message.
        """

    @ToolMethod
    def list_staff(self) -> Staff:
        """Your direct reports, and for a Manager the project's work. Never poll this: results come as messages."""

    @ToolMethod
    def inspect_staff(self, *, branch: str | None = None, session: str | None = None) -> StaffMember | WorkWithoutLead:
        """One direct report in full: status, assignment, usage, last result and undelivered messages.

        branch: Give this or `session`
        session: An ID or an exact name
        """

    @ToolMethod
    def read_staff_transcript(
        self, *, branch: str | None = None, session: str | None = None, before: str | None = None, limit: int = 50
    ) -> TranscriptPage:
        """The newest page of what a direct report heard, said and ran.

        branch: Give this or `session`
        session: An ID or an exact name
        before: From the last page, for the one above it
        limit: Entries
        """

    @ToolMethod
    def message_staff(
        self, *, branch: str | None = None, session: str | None = None, message: str, files: list[str] | None = None
    ) -> Sent:
        """Write to a direct report. That wakes an idle one; a paused one reads it when it is resumed.

        branch: Give this or `session`
        session: An ID or an exact name
        files: Paths in your folder, or evidence refs, to send along
        """

    @ToolMethod
    def message_supervisor(self, *, message: str, files: list[str] | None = None) -> Sent:
        """Send your supervisor, which is an agent and not the person, a question or news. It does not wait: any
        answer comes as a message.

        files: Paths in your folder, or evidence refs, to send along
        """

    @ToolMethod
    def read_evidence(self, *, ref: str, offset: int = 0, limit: int = 20000) -> EvidencePage:
        """Read a file, a whole result or a check's output that was sent to you. `next_offset` leads to the next
        page.

        limit: Characters
        """

    @ToolMethod
    def wait_for_messages(self, *, timeout: float = 50) -> Received:
        """Wait until a message comes, and return it in `inbox`. That is empty if the time ran out.

        timeout: Seconds
        """
