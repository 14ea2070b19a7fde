"""The fields that Herdsman reads from GitHub's responses, under GitHub's names."""

from pydantic import BaseModel


class User(BaseModel):
    login: str


class Repository(BaseModel):
    full_name: str
    owner: User


class BranchRef(BaseModel):
    ref: str
    sha: str
    repo: Repository | None  # a fork may have been deleted


class Pull(BaseModel):
    number: int
    html_url: str
    state: str
    body: str | None
    user: User | None
    head: BranchRef
    base: BranchRef
    merged_at: str | None
    merge_commit_sha: str | None
    mergeable: bool | None = None  # None while GitHub works it out, and in a list


class Remark(BaseModel):
    """A comment on an issue or a pull request, a comment on a line, or a review."""

    id: int
    html_url: str
    user: User | None  # the account may have been deleted
    author_association: str = ""
    body: str | None = None
    state: str = ""  # reviews only
    path: str = ""  # this and the rest: line comments only
    original_line: int | None = None
    diff_hunk: str = ""
    pull_request_review_id: int | None = None
    in_reply_to_id: int | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"


class Issue(Remark):
    number: int
    title: str
    pull_request: object = None  # a pull request is an issue too


class Permission(BaseModel):
    permission: str  # `maintain` is given as `write`, and `triage` as `read`


class App(BaseModel):
    slug: str = ""


class Suite(BaseModel):
    id: int


class CheckOutput(BaseModel):
    title: str | None
    summary: str | None
    text: str | None


class Run(BaseModel):
    """What a check run, a workflow run and a job have in common."""

    id: int
    name: str | None = None
    status: str | None
    conclusion: str | None
    html_url: str | None = None

    @property
    def is_running(self) -> bool:
        """Whether it will end by itself. One that is `waiting` needs an approval, which may take days."""
        return not self.conclusion and self.status in ("queued", "in_progress")

    @property
    def has_passed(self) -> bool:
        return self.conclusion in ("success", "neutral", "skipped")

    @property
    def has_failed(self) -> bool:
        """Whether it ended in any way that a required check does not accept."""
        return bool(self.conclusion) and not self.has_passed

    @property
    def was_cut_short(self) -> bool:
        return self.conclusion in ("cancelled", "stale")


class WorkflowRun(Run):
    workflow_id: int | None = None
    event: str = ""
    run_attempt: int = 1  # a re-run keeps the id
    check_suite_id: int | None = None


class Job(Run):
    """A job of a workflow run. Its id is that of its check run."""


class CheckRun(Job):
    output: CheckOutput
    app: App | None
    check_suite: Suite | None


class Status(BaseModel):
    """A commit status, which older CI services report in place of a check run."""

    id: int
    state: str
    context: str
    description: str | None
    target_url: str | None
