"""Parses and validates one policy file."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cedarpy

from herdsman.model.errors import HerdsmanError
from herdsman.policy.schema import schema
from herdsman.settings.sources import Source


@dataclass(frozen=True)
class Rule:
    name: str
    file: Path
    forbids: bool
    reason: str
    cedar: dict[str, Any] = field(compare=False)

    def __str__(self) -> str:
        return f"rule `{self.name}` in {self.file.name}"


@dataclass(frozen=True)
class PolicyFile:
    rules: tuple[Rule, ...] = ()
    problem: str | None = None

    @property
    def permits(self) -> bool:
        return any(not rule.forbids for rule in self.rules)


@functools.lru_cache(maxsize=256)
def parse_policy_file(source: Source) -> PolicyFile:
    try:
        text = source.text()
        parsed = json.loads(cedarpy.policies_to_json_str(text))
    except HerdsmanError as error:
        return PolicyFile(problem=error.message)
    except ValueError as error:
        return PolicyFile(problem=f"{source.path} does not parse: {error}.")
    if parsed["templates"]:
        return PolicyFile(problem=f"{source.path} has a template (?principal or ?resource), which nothing links.")
    # Cedar skips a `forbid` that fails to evaluate, so one with a typo would fail open.
    if errors := cedarpy.validate_policies(text, schema()).errors:
        return PolicyFile(problem=f"{source.path} does not validate: {errors[0].error}.")
    return PolicyFile(tuple(_rule(source.path, *each) for each in parsed["staticPolicies"].items()))


def _rule(file: Path, position: str, cedar: dict[str, Any]) -> Rule:
    notes = cedar.get("annotations", {})
    return Rule(
        name=notes.get("id") or position,
        file=file,
        forbids=cedar["effect"] == "forbid",
        reason=notes.get("reason") or f"If this is wrong, the person can change {file}.",
        cedar=cedar,
    )
