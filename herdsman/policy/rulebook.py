"""The policies and settings in force for a project."""

import functools
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from herdsman.model.errors import Code, HerdsmanError
from herdsman.policy.engine import Policies
from herdsman.policy.files import parse_policy_file
from herdsman.settings.cluster import CONNECTION_KEYS
from herdsman.settings.home import Home, bundled
from herdsman.settings.options import RunOptions
from herdsman.settings.parsing import parse_settings
from herdsman.settings.schema import Settings
from herdsman.settings.sources import CONFIG_FILE, PROJECT_FOLDER, Source, config_in, policies_in
from herdsman.settings.trust import Trust


@dataclass(frozen=True)
class ProjectConfig:
    home: Home
    configs: tuple[Source, ...]
    policy_files: tuple[Source, ...]
    untrusted: tuple[Source, ...]  # project files that would widen rights or run commands, and so do not count yet
    options: RunOptions

    @property
    def settings(self) -> Settings:
        trusted = [source for source in self.configs if source not in self.untrusted]
        settings = parse_settings(*trusted)
        for source in self.configs:
            if source in self.untrusted:
                settings = _despite_an_edit(settings, trusted, source, Trust(self.home).last_trusted(source.path))
        return self.options.over(settings)

    @property
    def policies(self) -> Policies:
        return combine(self.policy_files, self.untrusted)

    def check(self) -> Settings:
        """Raise for a mistake in any file, trusted or not."""
        parse_settings(*self.configs)
        self.policies.check()
        return self.settings

    def check_cluster_is_trusted(self) -> None:
        """An edit may keep the project off the cluster, or off a public remote, and no push can be taken back."""
        if parse_settings(*self.configs).cluster != self.settings.cluster:
            file = next(source.path for source in self.configs if source in self.untrusted)
            message = f"[cluster] has changed in {file}. Nothing goes there until the person runs `herdsman trust`."
            raise HerdsmanError(Code.UNSAFE, message)

    def warnings(self) -> list[str]:
        """What the person should know of these files."""
        try:
            self.check()
        except HerdsmanError as mistake:
            return [mistake.message]
        misplaced = [
            f"{what} counts only in the config.toml of the hub's home. Move it there from {source.path}."
            for source in self.configs
            if source.path.parent != self.home.path
            for what in _of_the_hub(source)
        ]
        return misplaced + [
            f"{source.path} {'is not trusted, so it does not count' if source.path.exists() else 'has gone'}. "
            "No branch merges unasked until you review that with `herdsman trust`."
            for source in self.untrusted
        ]


def read_rulebook(home: Home, project: Path | None, options: RunOptions | None = None) -> ProjectConfig:
    """`project` is a primary checkout. A worktree's copy of these files never counts."""
    trust = Trust(home)
    configs = _project_config(project, trust) if project else []
    policies = policies_in(project / PROJECT_FOLDER) if project else []
    needing_trust = [*configs, *(source for source in policies if parse_policy_file(source).permits)]
    return ProjectConfig(
        home=home,
        configs=(*config_in(home.path), *configs),
        policy_files=(*bundled_policies(), *policies_in(home.path), *policies),
        untrusted=tuple(source for source in needing_trust if not trust.covers(source)),
        options=options or RunOptions(),
    )


def _despite_an_edit(settings: Settings, others: list[Source], edited: Source, last_trusted: Source) -> Settings:
    """What counts of a file that is not trusted. Or to pull any edit of it would lift these."""
    with suppress(HerdsmanError):  # a budget, the sandbox and the review can only stop work, as a `forbid` can
        asked = parse_settings(edited)
        settings = settings.within_budgets_of(asked).with_guards_of(asked)
    with suppress(HerdsmanError):
        before = parse_settings(*others, last_trusted)
        settings = settings.with_guards_of(before).with_destination_of(before)
    return settings


def _of_the_hub(source: Source) -> list[str]:
    table = source.toml()
    return ["[hub]"] * ("hub" in table) + [
        f"`cluster.{key}`" for key in CONNECTION_KEYS if key in table.get("cluster", ())
    ]


def _project_config(project: Path, trust: Trust) -> list[Source]:
    """A trusted file that has gone is a new, empty version. Or switching branches would turn the check off unseen."""
    folder = project / PROJECT_FOLDER
    emptied = Source(folder / CONFIG_FILE, b"")
    return config_in(folder) or ([emptied] if trust.knows(emptied.path) else [])


@functools.cache
def bundled_policies() -> tuple[Source, ...]:
    return tuple(policies_in(bundled("policies").parent))


@functools.lru_cache(maxsize=64)
def combine(sources: tuple[Source, ...], untrusted: tuple[Source, ...] = ()) -> Policies:
    files = {source: parse_policy_file(source) for source in sources}
    rules = (rule for source, file in files.items() for rule in file.rules if rule.forbids or source not in untrusted)
    return Policies(rules, [file.problem for file in files.values() if file.problem])
