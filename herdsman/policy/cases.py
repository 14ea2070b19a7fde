"""Runs policy test cases, which are TOML files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import StrictModel, dotted, reason, suggestion
from herdsman.policy.engine import Policies
from herdsman.policy.requests import Definition, Hub, Person, Request, Session, Work
from herdsman.policy.schema import ACTIONS
from herdsman.settings.sources import read_source


class Case(StrictModel):
    name: str
    principal: Session | None = None
    actions: list[str] = Field(min_length=1)
    work: Work | None = None
    session: Session | None = None
    definition: Definition | None = None
    context: dict[str, Any] = Field(default_factory=dict)
    expect: Literal["allow", "deny"]
    rule: str | None = None


class _CaseFile(StrictModel):
    case: list[Case]


@dataclass(frozen=True)
class Outcome:
    file: Path
    name: str
    failure: str | None


def run_cases(folder: Path, policies: Policies) -> Iterator[Outcome]:
    for file in sorted(folder.glob("*.toml")):
        try:
            for case in _CaseFile.model_validate(read_source(file).toml()).case:
                for action in case.actions:
                    yield Outcome(file, f"{case.name} ({action})", _failure(case, action, policies))
        except ValidationError as error:
            problems = "; ".join(f"`{dotted(problem)}`: {reason(problem)}" for problem in error.errors())
            raise HerdsmanError(Code.INVALID_ARGUMENT, f"{file} has a case that is wrong. {problems}.") from error


def _failure(case: Case, action: str, policies: Policies) -> str | None:
    if action not in ACTIONS:
        return f"There is no action `{action}`. {suggestion(action, ACTIONS)}"
    context = ACTIONS[action].context.model_validate(case.context)
    resource = case.work or case.session or case.definition or Hub()
    verdict = policies.decide(Request(case.principal or Person(), action, resource, context))
    # An error denies, but must not pass for the denial that a case expects.
    if verdict.broken or verdict.allowed != (case.expect == "allow"):
        return f"Expected {case.expect}. {verdict.reason}"
    if case.rule and case.rule not in {rule.name for rule in verdict.rules}:
        return f"Expected the rule `{case.rule}` to decide. {verdict.reason}"
    return None
