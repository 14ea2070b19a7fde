"""Finds the CI that has failed on a pull request's head, from check runs, workflow runs and commit statuses.

Check runs and workflow runs overlap, and neither is enough. A fine-grained token cannot read check runs, and a workflow
that never started has none. A job of a workflow has the id of its check run, so it is told once, by either.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from herdsman.adapters.github.client import GitHub
from herdsman.adapters.github.payloads import CheckRun, Job, Pull, Run, WorkflowRun
from herdsman.adapters.github.sources import Source, SourceReader
from herdsman.core.integration.outcomes import OUTPUT_KEPT_LENGTH
from herdsman.core.integration.pulls.updates import PullUpdate
from herdsman.model.messages import PullOutcome
from herdsman.model.text import one_line, plain_output, tail

_MOST_LOGS = 10
# A log's times, and its colours as `gh` spells them.
_DECORATION = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z |\^\[\[[\d;]*m", re.MULTILINE)
_EXPLANATIONS = {
    "cancelled": "cancelled (by its time limit, another job's failure or a person)",
    "action_required": "action_required (a person must act, such as a maintainer who approves the run)",
    "startup_failure": "startup_failure (the workflow's file may be invalid)",
}


async def failed_runs(github: GitHub, pull: Pull, seen: Collection[str], reader: SourceReader) -> list[PullUpdate]:
    """An update for each failed run of CI, once that is over, however many of its jobs have failed."""
    # Workflows first, so that the check runs of one that is over are over too.
    workflows = await reader.read(Source.ACTIONS, github.workflow_runs(pull.head.sha)) or []
    checks = await reader.read(Source.CHECKS, github.check_runs(pull.head.sha)) or []
    suites = defaultdict(list)
    for check in checks:
        suites[check.check_suite and check.check_suite.id].append(check)

    found = []
    for workflow in workflows:
        jobs = suites.pop(workflow.check_suite_id, [])
        if any(_replaces_workflow(other, workflow) for other in workflows):
            # Remembered, or they would be told whenever the workflows cannot be read.
            if keys := [_key(job) for job in jobs if job.has_failed and _key(job) not in seen]:
                found.append(PullUpdate(keys))
        elif not workflow.is_running:
            found += await reader.read(Source.ACTIONS, _failed_workflow(github, pull, workflow, jobs, seen)) or []
    for suite in suites.values():
        latest = [check for check in suite if not any(_replaces_check(other, check) for other in checks)]
        found += await reader.read(Source.CHECKS, _failed_jobs(github, pull, latest, seen)) or []
    return found


async def failed_statuses(github: GitHub, pull: Pull, seen: Collection[str]) -> list[PullUpdate]:
    found = []
    for status in await github.statuses(pull.head.sha):
        if status.state in ("failure", "error") and (key := f"status {status.id}") not in seen:
            found.append(_without_log(pull, key, _line(status.context, status.description, status.target_url)))
    return found


def _replaces_workflow(new: WorkflowRun, old: WorkflowRun) -> bool:
    """Whether a run makes an earlier one void. A push and a pull request test different commits, so both count."""
    is_later = new.id > old.id and new.workflow_id == old.workflow_id and new.conclusion != "skipped"
    return is_later and (new.event == old.event or old.was_cut_short)


def _replaces_check(new: CheckRun, old: CheckRun) -> bool:
    """The same for a check run whose workflow is unknown. In another suite, its name may be another workflow's job."""
    is_later = new.id > old.id and (new.app, new.name) == (old.app, old.name) and new.conclusion != "skipped"
    return is_later and (new.check_suite == old.check_suite or old.was_cut_short)


async def _failed_workflow(
    github: GitHub, pull: Pull, workflow: WorkflowRun, jobs: Sequence[Job], seen: Collection[str]
) -> list[PullUpdate]:
    """An update for a workflow's failed jobs, or for the workflow itself if it failed and no job did."""
    if (key := f"workflow {workflow.id} {workflow.run_attempt} {workflow.conclusion}") in seen:
        return []
    if not (jobs or workflow.has_passed):
        jobs = await github.jobs_of(workflow)
    if workflow.has_failed and not any(job.has_failed or job.is_running for job in jobs):
        return [_without_log(pull, key, _line_for(workflow))]
    return await _failed_jobs(github, pull, jobs, seen)


async def _failed_jobs(github: GitHub, pull: Pull, jobs: Sequence[Job], seen: Collection[str]) -> list[PullUpdate]:
    failed = [job for job in jobs if job.has_failed and _key(job) not in seen]
    if not failed or any(job.is_running for job in jobs):
        return []
    failed.sort(key=lambda job: job.was_cut_short)  # one failure cancels the rest of a matrix, and its log matters most
    logs = {f"{job.name} ({job.id})": _tidied(await github.log_of(job)) for job in failed[:_MOST_LOGS]}
    text = "\n".join([_heading(pull), *map(_line_for, failed)])
    return [PullUpdate([_key(job) for job in failed], PullOutcome.CI_FAILED, text, logs)]


def _key(job: Job) -> str:
    return f"check {job.id}"


def _without_log(pull: Pull, key: str, line: str) -> PullUpdate:
    return PullUpdate([key], PullOutcome.CI_FAILED, f"{_heading(pull)}\n{line}\nGitHub has no log of it.")


def _tidied(log: str) -> str:
    """A CI log without times and colours, up to its last error, after which GitHub Actions only cleans up."""
    if (last_error := log.rfind("##[error]")) >= 0:
        log = log[:last_error] + log[last_error:].partition("\n")[0]
    return tail(_DECORATION.sub("", plain_output(log[-2 * OUTPUT_KEPT_LENGTH :])), OUTPUT_KEPT_LENGTH)


def _heading(pull: Pull) -> str:
    return f"CI failed at {pull.head.sha[:10]} on {pull.html_url}"


def _line_for(run: Run) -> str:
    return _line(run.name or "workflow", _EXPLANATIONS.get(run.conclusion or "", run.conclusion), run.html_url)


def _line(name: str, result: str | None, url: str | None) -> str:
    return one_line(f"- {name}: {result or 'failed'} {url or ''}", 500)
