"""The policies and settings in force for a project."""

import functools
from dataclasses import dataclass
from pathlib import Path

from herdsman.bundled import bundled
from herdsman.home import Home
from herdsman.policy.engine import Policies
from herdsman.policy.files import parse_policy_file
from herdsman.settings.parsing import parse_settings
from herdsman.settings.schema import Settings
from herdsman.settings.sources import PROJECT_FOLDER, Source, config_in, policies_in
from herdsman.settings.trust import Trust


@dataclass(frozen=True)
class Rulebook:
    configs: tuple[Source, ...]
    policy_files: tuple[Source, ...]
    untrusted: tuple[Source, ...]  # project files that would widen rights or run commands, and so do not count yet

    @property
    def settings(self) -> Settings:
        return parse_settings(*(source for source in self.configs if source not in self.untrusted))

    @property
    def policies(self) -> Policies:
        return combine(self.policy_files, self.untrusted)

    def check_settings(self) -> Settings:
        """Raise for a mistake in any settings file, trusted or not."""
        parse_settings(*self.configs)
        return self.settings


def read_rulebook(home: Home, project: Path | None) -> Rulebook:
    """`project` is a primary checkout. A worktree's copy of these files never counts."""
    configs = config_in(project / PROJECT_FOLDER) if project else []
    policies = policies_in(project / PROJECT_FOLDER) if project else []
    needing_trust = [*configs, *(source for source in policies if parse_policy_file(source).permits)]
    return Rulebook(
        configs=(*config_in(home.path), *configs),
        policy_files=(*bundled_policies(), *policies_in(home.path), *policies),
        untrusted=tuple(source for source in needing_trust if not Trust(home).covers(source)),
    )


@functools.cache
def bundled_policies() -> tuple[Source, ...]:
    return tuple(policies_in(bundled("policies").parent))


@functools.lru_cache(maxsize=64)
def combine(sources: tuple[Source, ...], untrusted: tuple[Source, ...] = ()) -> Policies:
    files = {source: parse_policy_file(source) for source in sources}
    rules = (rule for source, file in files.items() for rule in file.rules if rule.forbids or source not in untrusted)
    return Policies(rules, [file.problem for file in files.values() if file.problem])
