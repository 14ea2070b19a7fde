"""What a Manager is told of a check."""

from herdsman.integration.checking import Verdict
from herdsman.integration.outcomes import Ending, blocked
from herdsman.model.errors import listing
from herdsman.model.states import IntegrationOutcome
from herdsman.model.text import ending
from herdsman.store.tables import Integration

_FLAKE_SHOWN_LENGTH = 500


def no_check(*, trusted: bool) -> str:
    return "No check is set" if trusted else "The project's settings are not trusted"


def passed(request: Integration, command: str | None, verdict: Verdict, others: list[str]) -> str:
    if not command:
        return f"{no_check(trusted=request.trusted)}, so nothing was tested."
    company = f", which held {listing(others, 5)} too" if others else ""
    text = f"The check `{command}` passed on the merged tree{company}."
    if verdict.retries:
        text += f" It passed only on retry {verdict.retries}, so it may be flaky. The try before that ended with:\n"
        text += ending(verdict.flake.rstrip(), _FLAKE_SHOWN_LENGTH) or "(no output)"
    return text


def failed(request: Integration, command: str | None, verdict: Verdict) -> Ending:
    work = request.assignment
    text = f"With {work.branch} merged into {work.upstream}, the check `{command}` {_failure(verdict)}."
    return Ending(IntegrationOutcome.CHECK_FAILED, text, verdict.output)


def target_broken(request: Integration, command: str | None, together: Verdict, alone: Verdict) -> Ending:
    """Both outputs are given, as a branch that was meant to repair the target may fail in another way."""
    branch, target = request.assignment.branch, request.assignment.upstream
    cause = (
        f"{target} fails the check by itself: `{command}` {_failure(alone)}. It fails with {branch} too. "
        f"A branch that repairs {target} would be merged."
    )
    return blocked(request, cause, f"--- With {branch} ---\n{together.output}\n--- {target} alone ---\n{alone.output}")


def _failure(verdict: Verdict) -> str:
    tries = f" in the last of {verdict.retries + 1} tries" if verdict.retries else ""
    return f"{verdict.failure}{tries}"
