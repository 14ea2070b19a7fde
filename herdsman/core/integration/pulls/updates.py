"""Finds what is new on an open pull request. Each update has keys, by which it is told once."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.payloads import CheckRun, Pull, Remark
from herdsman.adapters.github.trusted_authors import TrustedAuthors, quoted
from herdsman.core.integration.outcomes import OUTPUT_KEPT_LENGTH
from herdsman.model.messages import PullOutcome
from herdsman.model.text import one_line, plain_output, tail, truncate

_FAILED = ("failure", "timed_out", "error")
_RUNNING = ("queued", "in_progress")
_MOST_LOGS = 10
_HUNK_LINES = 6
_REMARK_LENGTH = 16_000
# A log's times, and its colours as `gh` spells them.
_DECORATION = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z |\^\[\[[\d;]*m", re.MULTILINE)
_REVIEWS = {"APPROVED": "approved it", "CHANGES_REQUESTED": "asked for changes"}


@dataclass(frozen=True)
class PullUpdate:
    keys: Sequence[str]
    outcome: PullOutcome | None  # None for what is withheld
    text: str
    logs: dict[str, str] = field(default_factory=dict)  # by job


async def failures(github: GitHub, pull: Pull, seen: Collection[str]) -> list[PullUpdate]:
    """An update for each failed run of CI, once that is over, however many of its jobs have failed."""
    suites = defaultdict(list)
    for run in await github.check_runs(pull.head.sha):
        suites[run.check_suite and run.check_suite.id].append(run)
    found = []
    for runs in suites.values():
        failed = [run for run in runs if run.conclusion in _FAILED and f"check {run.id}" not in seen]
        if failed and not any(run.status in _RUNNING for run in runs):
            found.append(await _failed_run(github, pull, failed))
    for status in await github.statuses(pull.head.sha):
        if status.state in _FAILED and (key := f"status {status.id}") not in seen:
            line = _job(status.context, status.description, status.target_url)
            found.append(
                PullUpdate([key], PullOutcome.CI_FAILED, f"{_ci_heading(pull)}\n{line}\nGitHub has no log of it.")
            )
    return found


async def remarks(github: GitHub, pull: Pull, seen: Collection[str], audience: TrustedAuthors) -> list[PullUpdate]:
    """An update for each new comment or review. Those of authors who are not trusted are withheld."""
    # Comments before reviews: whatever comment is listed, its review is then known, be it still a draft or not.
    comments, on_lines = await github.comments(pull.number), await github.line_comments(pull.number)
    reviews = await github.reviews(pull.number)
    drafts = {review.id for review in reviews if review.state == "PENDING"}
    everything = {
        **{f"comment {each.id}": each for each in comments},
        **{f"review {each.id}": each for each in reviews if _says_something(each)},
        **{f"line {each.id}": each for each in on_lines if each.pull_request_review_id not in drafts},
    }
    found = []
    for key, remark in everything.items():
        if key in seen or (f"withheld {key}" in seen and not audience.is_listed(remark)):
            continue
        if await audience.trusts(remark):
            found.append(PullUpdate([key], PullOutcome.COMMENTED, _said(remark)))
        else:
            cause = f"GitHub does not show that {remark.author} has write access. See `commenters` under [integration]."
            found.append(PullUpdate([f"withheld {key}"], None, f"{remark.html_url} is not passed on. {cause}"))
    return found


async def _failed_run(github: GitHub, pull: Pull, failed: list[CheckRun]) -> PullUpdate:
    logs = {f"{run.name} ({run.id})": _tidied(await github.log_of(run)) for run in failed[:_MOST_LOGS]}
    text = "\n".join([_ci_heading(pull), *(_job(run.name, run.conclusion, run.html_url) for run in failed)])
    return PullUpdate([f"check {run.id}" for run in failed], PullOutcome.CI_FAILED, text, logs)


def _tidied(log: str) -> str:
    """A CI log without times and colours, up to its last error, after which GitHub Actions only cleans up."""
    if (last_error := log.rfind("##[error]")) >= 0:
        log = log[:last_error] + log[last_error:].partition("\n")[0]
    return tail(_DECORATION.sub("", plain_output(log[-2 * OUTPUT_KEPT_LENGTH :])), OUTPUT_KEPT_LENGTH)


def _ci_heading(pull: Pull) -> str:
    return f"CI failed at {pull.head.sha[:10]} on {pull.html_url}"


def _job(name: str, result: str | None, url: str | None) -> str:
    return one_line(f"- {name}: {result or 'failed'} {url or ''}", 500)


def _says_something(review: Remark) -> bool:
    return review.state not in ("PENDING", "DISMISSED") and bool(review.body or review.state == "CHANGES_REQUESTED")


def _said(remark: Remark) -> str:
    deed, words = _REVIEWS.get(remark.state, "commented"), quoted(truncate(remark.body or "", _REMARK_LENGTH))
    if not remark.path:
        return f"{remark.author} {deed}, at {remark.html_url}\n{words}".strip()
    place = one_line(remark.path, 500) + (f":{remark.original_line}" if remark.original_line else "")
    lines = quoted("\n".join(remark.diff_hunk.splitlines()[-_HUNK_LINES:]))
    return f"{remark.author} {deed} on {place}, at {remark.html_url}\n{words}\nOn these lines:\n{lines}"
